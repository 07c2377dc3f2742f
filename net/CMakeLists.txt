instep_module(net)
target_link_libraries(instep_net PUBLIC instep::replay)
instep_link_package(net ENet ENet::ENet)
instep_link_package(net Sodium Sodium::Sodium)
