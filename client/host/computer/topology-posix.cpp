#include <hwloc.h>

#include <algorithm>
#include <map>
#include <memory>

#include "host/computer/cpu_allowance.h"

namespace divvy {
namespace {

int node_of(hwloc_const_nodeset_t nodes) {
    return std::max(0, hwloc_bitmap_first(nodes));
}

std::vector<Core> cores_of(hwloc_topology_t topology, hwloc_const_cpuset_t allowed) {
    std::vector<Core> cores;
    hwloc_obj_t last_core = nullptr;
    for (hwloc_obj_t unit = nullptr;
         (unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit)) != nullptr;) {
        if (hwloc_bitmap_isset(allowed, unit->os_index) == 0) continue;
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
        if (core == nullptr || core != last_core) cores.push_back({.node = node_of(unit->nodeset)});
        cores.back().threads.push_back(static_cast<int>(unit->os_index));
        last_core = core;
    }
    return cores;
}

std::map<std::string, int> device_nodes_of(hwloc_topology_t topology) {
    std::map<std::string, int> nodes;
    for (hwloc_obj_t device = nullptr;
         (device = hwloc_get_next_pcidev(topology, device)) != nullptr;) {
        const hwloc_obj* const home = hwloc_get_non_io_ancestor_obj(topology, device);
        if (home->parent == nullptr) continue;
        const auto& pci = device->attr->pcidev;
        nodes[fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.domain, pci.bus, pci.dev, pci.func)] =
            node_of(home->nodeset);
    }
    return nodes;
}

}  // namespace

Topology read_topology() {
    hwloc_topology_t raw = nullptr;
    if (hwloc_topology_init(&raw) != 0) return {};
    const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology{
        raw, hwloc_topology_destroy};
    // Its search for devices of the OS would load GPU drivers, so that stays off. Its x86 probe
    // would run this thread on each CPU in turn.
    hwloc_topology_set_type_filter(raw, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(raw) != 0) return {};
    const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> allowed{
        hwloc_bitmap_alloc_full(), hwloc_bitmap_free};
    hwloc_get_cpubind(raw, allowed.get(), HWLOC_CPUBIND_THREAD);
    return {cores_of(raw, allowed.get()), device_nodes_of(raw)};
}

}  // namespace divvy
