// The names that are known from the IBTrainer's API Reference Manual and User's Manual, 1.0 (2002).
const words = (text) => text.split(/\s+/).filter(Boolean);

/** By class: its methods and properties. `new` is a constructor. */
export const MANUAL = new Map(
  Object.entries({
    Deletable: 'Print',
    IGCObject: 'Set Get Default',
    IGCGenerator: `new Connect Disconnect IsConnected Ping GetInfo HardwareUpdate Reset StatusRead
      AssertTriggerOut PacketInit PacketSend ResetPacketSend TransmitInit TransmitSet TransmitProg
      TransmitRun TransmitStep TransmitStop RegisterPacketHandler EnableMADHandling IsMADHandling
      GetSubnMgmtAttribute RegisterCallBack UnregisterCallBack PatternValueWrite PatternMaskWrite
      PatternOffsetWrite PatternActionWrite LinkStateWrite LinkTrainingStateWrite IBLinkReset
      LaneSkewGet LaneSkewSet SkipTestRun OperationalVLRead OperationalVLWrite VLResourceRead
      VLResourceWrite VLAllResourceRead VLAllResourceWrite VLStateRead PerformanceCtrMaskWrite
      PerformanceRead LinkPacketRecRun LinkPacketRecStop LinkPacketStatusRead ProtocolObserverRead
      ProtocolObserverReset BADPacketDiscard`,
    IGCGeneratorList: 'Get Rescan',
    IGCGeneratorInfo: 'GetPort GetSerial',
    IGCPacket: `AppendBuffer NewPacket DeletePacket GetType GetPayload AppendPayloadBuffer
      SetPRBSPayloadSize SetPacketLength GetVCRC IGP_InterPacketDelayOffset
      IGP_InterPacketDelayExponent IGP_Repeat IGP_InsertError IGP_BadICRC IGP_BadVCRC
      IGP_IgnoreCredit IGP_AutoCalculatePSN IGP_PayloadSize IGP_UsePRBS IGP_WaitTriggerIn
      IGP_AssertTriggerOut IGP_WaitStep LRH_VL LRH_LVer LRH_SL LRH_Resv12 LRH_LNH LRH_DLID
      LRH_Resv32 LRH_PktLen LRH_SLID`,
    IGCIBAPacket: `new Init GRH_IPVer GRH_TClass GRH_FlowLabel GRH_PayLen GRH_NxtHdr GRH_HopLmt
      GRH_SGID GRH_DGID RDETH_Reserved0 RDETH_EECnxt DETH_Q_Key DETH_Reserved32 DETH_SrcQP RETH_VA
      RETH_R_Key RETH_DMALen AtomicETH_VA AtomicETH_R_Key AtomicETH_SwapDt AtomicETH_CmpDt
      AETH_Syndrome AETH_MSN AtomicAckETH_OrigRemDt ImmDt`,
    IGCRawPacket: 'new',
    IGCRawIPPacket: 'new',
    IGCMADPacket: 'new',
    IGCSMPPacket: 'new',
    IGCVal: 'new',
    IGCBuffer: 'new WriteFile PeekData Pop SetAt GetAt FillRandom',
    IGCStatus: 'LinkState LaneSkew',
    IGCError: 'new Clear Error Print',
    IGCPerformance: '',
    IGCLinkPacketStatus: '',
    IGCProtocolObserver: '',
    IGCPacketHandler: 'CheckPacket HandlePacket',
    IGCPacketHandlerTcl: 'new',
    IGCCallBack: 'Notify SetNotifyMask',
    IGCCallBackTcl: 'new',
    IGCMADAttribute: 'ToPacket FromPacket',
    IGCSubnMgmtAttribute: '',
    IGCPerfMgtAttribute: '',
    IGCDTAAttribute: '',
    IGCDCommMgtAttribute: '',
    IGCMADAttrNotice: '',
    IGCMADAttrInformInfo: '',
    IGCMADAttrClassPortInfo: '',
    IGCNodeInfo: `BaseVersion ClassVersion Type NumPorts Reserved32 GUID PortGUID PartitionCap
      DeviceID Revision LocalPortNum VendorID`,
    IGCPortInfo: `M_Key GidPrefix LID MasterSMLID CapabilityMask DiagCode M_KeyLeasePeriod
      LocalPortNum LinkWidthEnabled LinkWidthSupported LinkWidthActive LinkSpeedSupported PortState
      PortPhysicalState`,
    IGCNodeDescription: '',
    IGCGUIDInfo: '',
  }).map(([name, members]) => [name, words(members)]),
);

export const MANUAL_CONSTANTS = words(`LINKSTATE_DOWN LINKSTATE_INIT LINKSTATE_ARM LINKSTATE_ACTIVE
  LINKSTATE_ACTIVEDEFER ACTION_NEGATEPATTERN ACTION_DISCARDNOHIT ACTION_STEPSTROBE SKIP_2 EGP EBP SLP
  SDP InvalidCodeGroup RunningDisparityError RunningDisparityErrorBurst`);
