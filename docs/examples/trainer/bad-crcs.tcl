# ibkit tcl bad-crcs.tcl
# Sends damaged packets, and reads the peer's counters by MAD after each.
set generator [new_IGCGenerator]
IGCGenerator_Connect $generator 0
IGCGenerator_AutoNegotiate $generator
IGCGenerator_AssignLIDs $generator 1 2

set counters [new_IGCPortCounters]
set query [new_IGCMADPacket]
IGCGenerator_PacketInit $generator $query
IGCMADPacket_Set $query LRH_DLID 2
IGCPortCounters_Set $counters PortSelect 1
IGCPortCounters_ToPacket $counters $query

foreach damage {IGP_BadICRC IGP_BadVCRC IGP_InsertError} {
    set packet [new_IGCIBAPacket rcSendOnly]
    IGCIBAPacket_Set $packet LRH_DLID 2
    IGCIBAPacket_Set $packet $damage 1
    IGCGenerator_PacketSend $generator $packet
    delete_IGCIBAPacket $packet
    IGCPortCounters_FromPacket $counters [IGCGenerator_MADRequest $generator $query]
    set own [IGCPortCounters_Get $counters PortRcvErrors]
    set remote [IGCPortCounters_Get $counters PortRcvRemotePhysicalErrors]
    puts "$damage: $own receive errors, $remote marked bad"
}
