// Which of libibmad's fields is which of ours: rows of [layout, prefix, THEIRS:ours, options].
import * as mad from '@ibkit/mad';

const inMad = (at) => ({ at });
const trap = (trapNumber) => ({ fixed: { trapNumber } });

const NODE = `TYPE:nodeType NPORTS:numPorts SYSTEM_GUID:systemImageGuid GUID:nodeGuid
  PORT_GUID:portGuid PARTITION_CAP:partitionCap DEVID:deviceId REVISION:revision
  LOCAL_PORT:localPortNum VENDORID:vendorId`;

const COUNTERS = `PORT_SELECT:portSelect COUNTER_SELECT:counterSelect COUNTER_SELECT2:counterSelect2
  ERR_SYM:symbolErrorCounter LINK_RECOVERS:linkErrorRecoveryCounter LINK_DOWNED:linkDownedCounter
  ERR_RCV:portRcvErrors ERR_PHYSRCV:portRcvRemotePhysicalErrors XMT_DISCARDS:portXmitDiscards
  ERR_SWITCH_REL:portRcvSwitchRelayErrors ERR_XMTCONSTR:portXmitConstraintErrors
  ERR_RCVCONSTR:portRcvConstraintErrors ERR_LOCALINTEG:localLinkIntegrityErrors
  ERR_EXCESS_OVR:excessiveBufferOverrunErrors VL15_DROPPED:vl15Dropped
  XMT_BYTES:portXmitData RCV_BYTES:portRcvData XMT_PKTS:portXmitPkts RCV_PKTS:portRcvPkts
  XMT_WAIT:portXmitWait`;

// biome-ignore format: a table
export const NAMES = [
  [mad.MadHeader, 'MAD_', `BASEVER:baseVersion MGMTCLASS:mgmtClass CLASSVER:classVersion
    STATUS:status TRID:transactionId ATTRID:attributeId ATTRMOD:attributeModifier`],
  [mad.LidRoutedSmp, 'MAD_', 'MKEY:mKey'],
  [mad.DirectedSmp, 'MAD_', 'MKEY:mKey'],
  [mad.DirectedSmp, 'DRSMP_', `HOPCNT:hopCount HOPPTR:hopPointer STATUS:status DIRECTION:returning
    DRDLID:drDlid DRSLID:drSlid PATH:initialPath RPATH:returnPath`],
  [mad.RmppHeader, 'SA_RMPP_', `VERS:rmppVersion TYPE:rmppType RESP:respTime FLAGS:flags STATUS:status
    D1:segmentNumber SEGNUM:segmentNumber D2:payloadLength LEN:payloadLength`, inMad(24)],
  [mad.RmppAck, 'SA_RMPP_', 'SEGNUM:segmentNumber NEWWIN:newWindowLast', inMad(24)],
  [mad.SaHeader, 'SA_', 'MKEY:smKey ATTROFFS:attributeOffset COMPMASK:componentMask', inMad(36)],
  [mad.VendorHeader, 'VEND2_', 'OUI:oui', inMad(36)],

  [mad.NodeDescription, 'NODE_', 'DESC:description'],
  [mad.NodeInfo, 'NODE_', `BASE_VERS:baseVersion CLASS_VERS:classVersion ${NODE}`],
  [mad.SwitchInfo, 'SW_', `LINEAR_FDB_CAP:linearFdbCap RANDOM_FDB_CAP:randomFdbCap
    MCAST_FDB_CAP:multicastFdbCap LINEAR_FDB_TOP:linearFdbTop DEF_PORT:defaultPort
    DEF_MCAST_PRIM:defaultMulticastPrimaryPort DEF_MCAST_NOT_PRIM:defaultMulticastNotPrimaryPort
    LIFE_TIME:lifeTimeValue STATE_CHANGE:portStateChange LIDS_PER_PORT:lidsPerPort
    OPT_SLTOVL_MAPPING:optimizedSlToVlMappingProgramming PARTITION_ENFORCE_CAP:partitionEnforcementCap
    PARTITION_ENF_INB:inboundEnforcementCap PARTITION_ENF_OUTB:outboundEnforcementCap
    FILTER_RAW_INB:filterRawInboundCap FILTER_RAW_OUTB:filterRawOutboundCap
    ENHANCED_PORT0:enhancedPort0 MCAST_FDB_TOP:multicastFdbTop`],
  [mad.GuidInfo, 'GI_', [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `GUID${i}:guids.${i}`).join(' ')],
  [mad.GuidInfo, 'GUID_', 'GUID0:guids.0'],
  [mad.PortInfo, 'PORT_', `MKEY:mKey GID_PREFIX:gidPrefix LID:lid SMLID:masterSmLid
    CAPMASK:capabilityMask DIAG:diagCode MKEY_LEASE:mKeyLeasePeriod LOCAL_PORT:localPortNum
    LINK_WIDTH_ENABLED:linkWidthEnabled LINK_WIDTH_SUPPORTED:linkWidthSupported
    LINK_WIDTH_ACTIVE:linkWidthActive LINK_SPEED_SUPPORTED:linkSpeedSupported STATE:portState
    PHYS_STATE:portPhysicalState LINK_DOWN_DEF:linkDownDefaultState MKEY_PROT_BITS:mKeyProtectBits
    LMC:lmc LINK_SPEED_ACTIVE:linkSpeedActive LINK_SPEED_ENABLED:linkSpeedEnabled
    NEIGHBOR_MTU:neighborMtu SMSL:masterSmSl VL_CAP:vlCap INIT_TYPE:initType VL_HIGH_LIMIT:vlHighLimit
    VL_ARBITRATION_HIGH_CAP:vlArbitrationHighCap VL_ARBITRATION_LOW_CAP:vlArbitrationLowCap
    INIT_TYPE_REPLY:initTypeReply MTU_CAP:mtuCap VL_STALL_COUNT:vlStallCount HOQ_LIFE:hoqLife
    OPER_VLS:operationalVls PART_EN_INB:partitionEnforcementInbound
    PART_EN_OUTB:partitionEnforcementOutbound FILTER_RAW_INB:filterRawInbound
    FILTER_RAW_OUTB:filterRawOutbound MKEY_VIOL:mKeyViolations PKEY_VIOL:pKeyViolations
    QKEY_VIOL:qKeyViolations GUID_CAP:guidCap CLIENT_REREG:clientReregister
    MCAST_PKEY_SUPR_ENAB:multicastPKeyTrapSuppression SUBN_TIMEOUT:subnetTimeout
    RESP_TIME_VAL:respTimeValue LOCAL_PHYS_ERR:localPhyErrors OVERRUN_ERR:overrunErrors
    MAX_CREDIT_HINT:maxCreditHint LINK_ROUND_TRIP:linkRoundTripLatency CAPMASK2:capabilityMask2
    LINK_SPEED_EXT_ACTIVE:linkSpeedExtActive LINK_SPEED_EXT_SUPPORTED:linkSpeedExtSupported
    LINK_SPEED_EXT_ENABLED:linkSpeedExtEnabled LINK_SPEED_EXT_ACTIVE_2?:linkSpeedExtActive2
    LINK_SPEED_EXT_SUPPORTED_2?:linkSpeedExtSupported2 LINK_SPEED_EXT_ENABLED_2?:linkSpeedExtEnabled2`],
  [mad.MlnxExtPortInfo, 'MLNX_EXT_PORT_', `STATE_CHG_ENABLE:stateChangeEnable
    LINK_SPEED_SUPPORTED:linkSpeedSupported LINK_SPEED_ENABLED:linkSpeedEnabled
    LINK_SPEED_ACTIVE:linkSpeedActive`],
  [mad.SlToVlMappingTable, 'SLTOVL_', 'MAPPING_TABLE:vls'],
  [mad.VlArbitrationTable, 'VL_', 'ARBITRATION_TABLE:entries'],
  [mad.LinearForwardingTable, 'LINEAR_', 'FORW_TBL:ports'],
  [mad.MulticastForwardingTable, 'MULTICAST_', 'FORW_TBL:portMasks'],
  [mad.SmInfo, 'SMINFO_', 'GUID:guid KEY:smKey ACT:actCount PRIO:priority STATE:smState'],

  [mad.GenericNotice, 'NOTICE_', `IS_GENERIC:isGeneric TYPE:type PRODUCER:producerType
    TRAP_NUMBER:trapNumber ISSUER_LID:issuerLid TOGGLE:toggle COUNT:count DATA_DETAILS:details`],
  [mad.VendorNotice, 'NOTICE_', `IS_GENERIC:isGeneric TYPE:type PRODUCER:vendorId
    TRAP_NUMBER:deviceId ISSUER_LID:issuerLid TOGGLE:toggle COUNT:count DATA_DETAILS:details`],
  [mad.GenericSmpNotice, 'NOTICE_DATA_', 'LID:details.switchLid', trap(128)],
  [mad.GenericSmpNotice, 'NOTICE_DATA_', '144_LID:details.lid 144_CAPMASK:details.capabilityMask', trap(144)],
  [mad.ClassPortInfo, 'CPI_', `BASEVER:baseVersion CLASSVER:classVersion CAPMASK:capabilityMask
    CAPMASK2:capabilityMask2 RESP_TIME_VALUE:respTimeValue REDIRECT_GID:redirectGid
    REDIRECT_TC:redirectTrafficClass REDIRECT_SL:redirectSl REDIRECT_FL:redirectFlowLabel
    REDIRECT_LID:redirectLid REDIRECT_PKEY:redirectPKey REDIRECT_QP:redirectQp
    REDIRECT_QKEY:redirectQKey TRAP_GID:trapGid TRAP_TC:trapTrafficClass TRAP_SL:trapSl
    TRAP_FL:trapFlowLabel TRAP_LID:trapLid TRAP_PKEY:trapPKey TRAP_HL:trapHopLimit TRAP_QP:trapQp
    TRAP_QKEY:trapQKey`],
  [mad.PortCounters, 'PC_', COUNTERS],
  [mad.PortCountersExtended, 'PC_EXT_', `${COUNTERS} QP1_DROP:qp1Dropped XMT_UPKTS:portUnicastXmitPkts
    RCV_UPKTS:portUnicastRcvPkts XMT_MPKTS:portMulticastXmitPkts RCV_MPKTS:portMulticastRcvPkts`],
  [mad.PortRcvErrorDetails, 'PC_RCV_', `LOCAL_PHY_ERR:portLocalPhysicalErrors
    MALFORMED_PKT_ERR:portMalformedPacketErrors BUF_OVR_ERR:portBufferOverrunErrors
    DLID_MAP_ERR:portDlidMappingErrors VL_MAP_ERR:portVlMappingErrors LOOPING_ERR:portLoopingErrors`],
  [mad.PortXmitDiscardDetails, 'PC_XMT_', `INACT_DISC:portInactiveDiscards
    NEIGH_MTU_DISC:portNeighborMtuDiscards SW_LIFE_DISC:portSwLifetimeLimitDiscards
    SW_HOL_DISC:portSwHoqLifetimeLimitDiscards`],

  [mad.NodeRecord, 'SA_NR_', `LID:lid BASEVER:nodeInfo.baseVersion CLASSVER:nodeInfo.classVersion
    ${NODE.replaceAll(':', ':nodeInfo.')} NODEDESC:nodeDescription.description`],
  [mad.PathRecord, 'SA_PR_', 'DGID:dgid SGID:sgid DLID:dlid SLID:slid NPATH:numbPath SL:sl'],
  [mad.McMemberRecord, 'SA_MCM_', `MGID:mgid PORTGID:portGid QKEY:qKey MLID:mlid SL:sl MTU:mtu
    RATE:rate TCLASS:trafficClass PKEY:pKey FLOW_LABEL:flowLabel JOIN_STATE:joinState
    PROXY_JOIN:proxyJoin`],
  [mad.ServiceRecord, 'SA_SR_', `ID:serviceId GID:serviceGid PKEY:servicePKey LEASE:serviceLease
    KEY:serviceKey NAME:serviceName DATA:serviceData8+serviceData16+serviceData32+serviceData64`],
];

/** libibmad's fields of attributes that have no layout here. */
export const OTHER_ATTRIBUTES = {
  'the halves of a GID': /^GID_/,
  'congestion control': /^CC_|^PC_(SW_PORT_VL_CONGESTION|SL_RCV_|(RCV|XMIT)_CON_CTRL|VL_XMIT_TIME)/,
  'counters by lane, service level or opcode': /^PC_(PORT_(OP|VL)_|(XMT|RCV)_DATA_SL)/,
  PortFlowCtlCounters: /^PC_PORT_(XMIT|RCV)_FLOW_PKTS$/,
  'PortSamplesControl and PortSamplesResult': /^PS[CR]_/,
  PortExtendedSpeedsCounters: /^PESC_/,
  PortInfoExtended: /^PORT_EXT_/,
  'MultiPathRecord and GUIDInfoRecord': /^SA_(MP|GIR)_/,
  "Voltaire's address translation service": /^ATS_/,
};
