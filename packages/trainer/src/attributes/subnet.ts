import {
  GuidInfo,
  LinearForwardingTable,
  MulticastForwardingTable,
  NodeDescription,
  NodeInfo,
  PKeyTable,
  PortInfo,
  SlToVlMappingTable,
  SmInfo,
  SmpAttribute,
  SwitchInfo,
  VlArbitrationTable,
} from '@ibkit/mad';
import { setAll } from '../properties/object.js';
import { type AttributeProperties, type FieldsOf, IGCSubnMgmtAttribute } from './attribute.js';

/** Values of NodeInfo's `Type`. */
export const NODE_TYPES = { adapter: 1, switch: 2 } as const;

export const EXERCISER_IDS = { DeviceID: 0x2953, VendorID: 0x15bc } as const;

/** A node's identity. It starts out with the exerciser's. */
export class IGCNodeInfo extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof NodeInfo>;

  constructor() {
    super(SmpAttribute.nodeInfo);
    this.shape(NodeInfo);
    setAll(this, { BaseVersion: 1, ClassVersion: 1, Type: 'adapter', NumPorts: 1 });
    setAll(this, { PartitionCap: 1, Revision: 1, LocalPortNum: 1, ...EXERCISER_IDS });
  }
}

/** A node's name. */
export class IGCNodeDescription extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof NodeDescription>;

  constructor() {
    super(SmpAttribute.nodeDescription);
    this.shape(NodeDescription);
  }
}

/** A port's address, state and link. */
export class IGCPortInfo extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof PortInfo>;

  constructor() {
    super(SmpAttribute.portInfo);
    this.shape(PortInfo);
  }
}

/** A block of a port's GUIDs. */
export class IGCGUIDInfo extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof GuidInfo>;

  constructor() {
    super(SmpAttribute.guidInfo);
    this.shape(GuidInfo);
  }
}

/** A switch's table sizes and settings. */
export class IGCSwitchInfo extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof SwitchInfo>;

  constructor() {
    super(SmpAttribute.switchInfo);
    this.shape(SwitchInfo);
  }
}

/** A block of partition keys. */
export class IGCPKeyTable extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof PKeyTable>;

  constructor() {
    super(SmpAttribute.pKeyTable);
    this.shape(PKeyTable);
  }
}

/** The lane of each service level. */
export class IGCSLtoVLMappingTable extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof SlToVlMappingTable>;

  constructor() {
    super(SmpAttribute.slToVlMappingTable);
    this.shape(SlToVlMappingTable);
  }
}

/** The lanes' turns to send. */
export class IGCVLArbitrationTable extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof VlArbitrationTable>;

  constructor() {
    super(SmpAttribute.vlArbitrationTable);
    this.shape(VlArbitrationTable);
  }
}

/** A block of a switch's routes. */
export class IGCLinearForwardingTable extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof LinearForwardingTable>;

  constructor() {
    super(SmpAttribute.linearForwardingTable);
    this.shape(LinearForwardingTable);
  }
}

/** A block of a switch's multicast routes. */
export class IGCMulticastForwardingTable extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof MulticastForwardingTable>;

  constructor() {
    super(SmpAttribute.multicastForwardingTable);
    this.shape(MulticastForwardingTable);
  }
}

/** A subnet manager's identity and state. */
export class IGCSMInfo extends IGCSubnMgmtAttribute {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: AttributeProperties & FieldsOf<typeof SmInfo>;

  constructor() {
    super(SmpAttribute.smInfo);
    this.shape(SmInfo);
  }
}
