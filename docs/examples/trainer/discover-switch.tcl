# ibkit tcl --topology fat-tree:4x2 --plug host-0 discover-switch.tcl
# Asks the switch at the other end of the cable, by directed route, what is on each of its ports.
set generator [new_IGCGenerator]
IGCGenerator_Connect $generator 0

proc get {class property route {modifier 0}} {
    set attribute [new_$class]
    set smp [new_IGCSMPPacket]
    IGCSMPPacket_SetRoute $smp $route
    IGCSMPPacket_Set $smp MAD_AttributeModifier $modifier
    IGCMADAttribute_ToPacket $attribute $smp
    IGCMADAttribute_FromPacket $attribute [IGCGenerator_MADRequest $::generator $smp]
    return [IGCObject_Get $attribute $property]
}

proc nameAt {route} {get IGCNodeDescription Description $route}

set ports [get IGCNodeInfo NumPorts 1]
puts "[nameAt 1] has $ports ports"
IGCGenerator_EnableMADHandling $generator ;# One of them leads back here.
for {set port 1} {$port <= $ports} {incr port} {
    if {[get IGCPortInfo PortState 1 $port] == $LINKSTATE_DOWN} continue
    puts "$port: [nameAt [list 1 $port]]"
}
