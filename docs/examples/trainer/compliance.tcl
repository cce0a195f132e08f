# ibkit tcl compliance.tcl
# Runs the compliance suite on an adapter. With --peer switch it runs on a switch.
set generator [new_IGCGenerator]
IGCGenerator_Connect $generator 0

set suite [new_IGCCompliance $generator {ibkit_responder dut}]

set failed 0
foreach result [IGCCompliance_RunAll $suite] {
    dict with result {
        if {$verdict ne "skip"} {puts "$verdict $name: [expr {$reason eq "" ? $title : $reason}]"}
        if {$verdict eq "fail"} {set failed 1}
    }
}
exit $failed
