# ibkit tcl --peer exerciser catch-pattern.tcl
# Picks one packet out of a thousand by its PSN, and hands it to a handler.
set sender [new_IGCGenerator]
set receiver [new_IGCGenerator]
IGCGenerator_Connect $sender 0
IGCGenerator_Connect $receiver 1
IGCGenerator_EnableMADHandling $receiver
IGCGenerator_AutoNegotiate $sender

# The PSN is the low three bytes of DWORD 4.
IGCGenerator_PatternOffsetWrite $receiver 0 4
IGCGenerator_PatternMaskWrite $receiver 0 [binary decode hex 00ffffff]
IGCGenerator_PatternValueWrite $receiver 0 [binary format I 666]
IGCGenerator_PatternActionWrite $receiver 0 ACTION_DISCARDNOHIT

proc check {packet} {expr {[IGCPacket_GetType $packet] == $::PACKET_IBA}}
proc caught {packet} {puts "caught PSN [IGCPacket_Get $packet BTH_PSN]"}
IGCGenerator_RegisterPacketHandler $receiver [new_IGCPacketHandlerTcl check caught]

set packet [new_IGCIBAPacket ucSendOnly]
IGCIBAPacket_Set $packet BTH_DestQP 7
IGCGenerator_Set $sender IG_RepeatSequence 1000
IGCGenerator_TransmitProg $sender $packet
IGCGenerator_TransmitRun $sender
IGCGenerator_Wait $sender 1e6
