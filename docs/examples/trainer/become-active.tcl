# ibkit tcl --sm builtin become-active.tcl
# Answers the subnet manager as a node, and watches it bring the port up.
set generator [new_IGCGenerator]
IGCGenerator_Connect $generator 0
IGCGenerator_EnableMADHandling $generator
proc state {} {IGCStatus_Get [IGCGenerator_StatusRead $::generator] LinkState}

proc watch {event} {puts "link state [state]"}
set watcher [new_IGCCallBackTcl watch]
IGCCallBack_SetNotifyMask $watcher NOTIFY_LINKSTATE
IGCGenerator_RegisterCallBack $generator $watcher

while {[state] != $LINKSTATE_ACTIVE} {
    if {![IGCGenerator_WaitFor $generator NOTIFY_LINKSTATE 1e9]} {error "no subnet manager"}
}
set info [new_IGCPortInfo]
IGCGenerator_GetSubnMgmtAttribute $generator $info
puts "active, with LID [IGCPortInfo_Get $info LID] from the manager at [IGCPortInfo_Get $info MasterSMLID]"
