# ibkit tcl --peer exerciser starve-sender.tcl
# Starves a sender of credits, and then releases it.
set sender [new_IGCGenerator]
set receiver [new_IGCGenerator]
IGCGenerator_Connect $sender 0
IGCGenerator_Connect $receiver 1
IGCGenerator_EnableMADHandling $receiver
IGCGenerator_AutoNegotiate $sender

proc report {when} {
    IGCGenerator_Wait $::sender 1e6
    set arrived [IGCStatus_Get [IGCGenerator_StatusRead $::receiver] MemoryPackets]
    puts "$when: $arrived packets arrived, [IGCGenerator_VLCreditRead $::sender 0] credits left"
}

IGCGenerator_VLCreditWrite $receiver 0 0
report before

set packet [new_IGCIBAPacket ucSendOnly]
IGCPacket_SetPRBSPayloadSize $packet 1024
for {set i 0} {$i < 10} {incr i} {IGCGenerator_PacketSend $sender $packet}
report starved

IGCGenerator_VLCreditWrite $receiver 0 64
report released
