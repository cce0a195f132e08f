# ibkit tcl --peer exerciser throughput.tcl
# Measures the payload that a 4x SDR link, of 8 Gb/s, carries at three packet sizes.
set sender [new_IGCGenerator]
set receiver [new_IGCGenerator]
IGCGenerator_Connect $sender 0
IGCGenerator_Connect $receiver 1
IGCGenerator_EnableMADHandling $receiver
IGCGenerator_AutoNegotiate $sender

set packet [new_IGCIBAPacket ucSendOnly]
IGCIBAPacket_Set $packet IGP_Repeat 1
IGCGenerator_Set $sender IG_RepeatCounter1 500
foreach size {64 256 4096} {
    IGCPacket_SetPRBSPayloadSize $packet $size
    IGCGenerator_TransmitInit $sender
    IGCGenerator_TransmitProg $sender $packet
    IGCGenerator_PerformanceStart $sender
    IGCGenerator_TransmitRun $sender
    IGCGenerator_WaitFor $sender NOTIFY_TRANSMITDONE 1e9
    set measured [IGCGenerator_PerformanceRead $sender]
    set bits [expr {8.0 * [IGCPerformance_Get $measured TxPayloadBytes]}]
    puts [format "%d bytes: %.2f Gb/s" $size [expr {$bits / [IGCPerformance_Get $measured ElapsedNs]}]]
}
