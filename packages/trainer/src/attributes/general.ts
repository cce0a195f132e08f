import {
  ClassPortInfo,
  CommonAttribute,
  GenericNotice,
  InformInfo,
  PerformanceAttribute,
  PortCounters,
  PortCountersExtended,
} from '@ibkit/mad';
import {
  type AttributeProperties,
  type FieldsOf,
  IGCMADAttribute,
  IGCPerfMgtAttribute,
} from './attribute.js';

/** What the agent of a packet's class can do. */
export class IGCMADAttrClassPortInfo extends IGCMADAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof ClassPortInfo>;

  constructor() {
    super(CommonAttribute.classPortInfo, undefined);
    this.shape(ClassPortInfo);
  }
}

/** A trap or a report, in a packet of any class. An SMP has no room for `IssuerGID`. */
export class IGCMADAttrNotice extends IGCMADAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof GenericNotice>;

  constructor() {
    super(CommonAttribute.notice, undefined);
    this.shape(GenericNotice);
  }
}

/** A subscription to notices, in a packet of any class. */
export class IGCMADAttrInformInfo extends IGCMADAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof InformInfo>;

  constructor() {
    super(CommonAttribute.informInfo, undefined);
    this.shape(InformInfo);
  }
}

/** A port's errors and traffic. */
export class IGCPortCounters extends IGCPerfMgtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof PortCounters>;

  constructor() {
    super(PerformanceAttribute.portCounters);
    this.shape(PortCounters);
  }
}

/** The same in 64 bits. */
export class IGCPortCountersExtended extends IGCPerfMgtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof PortCountersExtended>;

  constructor() {
    super(PerformanceAttribute.portCountersExtended);
    this.shape(PortCountersExtended);
  }
}
