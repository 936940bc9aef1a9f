// The host and its GPUs as servers, apps and managers are told of them.
#pragma once

#include <map>
#include <span>
#include <string>

#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/plan/contact.h"
#include "model/state/state.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

// BOINC has one description for each vendor: a count of the cards in use, and the card that the
// work asked for will run on, or else the best.
void write_coprocs(XmlWriter& out, std::span<const Gpu> gpus,
                   const std::map<std::string, WorkRequest>& work = {});

// coproc_info.xml, which lists every detected card.
std::string write_coproc_info(std::span<const Gpu> gpus);

void write_opencl_cpus(XmlWriter& out, const Host& host);
void write_host_info(XmlWriter& out, const Host& host, std::span<const Gpu> gpus);

// Without what the options keep from servers, and without unknown elements, whose children a
// server would read as the host's own.
Host host_for_servers(Host host, const Options& options);

// What stock's coproc_info.xml has no place for.
inline constexpr auto device_additions = [](auto& io, auto& device) {
    io.field("divvy_uuid", device.uuid);
    io.field("divvy_pci_address", device.pci_address);
    io.field("divvy_splits", device.splits);
    io.field("divvy_drives_display", device.drives_display);
    io.field("divvy_fp32_flops", device.single_flops);
    io.field("divvy_fp64_flops", device.double_flops);
};

void write_platforms(XmlWriter& out, const Host& host);

// <time_stats> and <net_stats>.
void write_use_of_host(XmlWriter& out, const State& state, Time now);

}  // namespace divvy
