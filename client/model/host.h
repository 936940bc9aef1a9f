// The computer, as projects and apps are told of it.
#pragma once

#include <string>

#include "model/topology.h"
#include "model/units.h"

namespace divvy {

struct Host {
    std::string platform;  // BOINC's name, such as "x86_64-pc-linux-gnu"
    std::string name;
    std::string cpid;  // identifies the host across projects
    int utc_offset = 0;
    int cpus = 1;  // that the client may use
    Topology topology;
    std::string cpu_vendor;
    std::string cpu_model;
    std::string cpu_features;
    double cpu_flops = 1e9;
    double cpu_iops = 1e9;
    Bytes memory;
    Bytes swap;
    Bytes disk_total;
    Bytes disk_free;
    std::string os_name;
    std::string os_version;
    std::string unknown;
};

}  // namespace divvy
