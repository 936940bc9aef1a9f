// The host and its GPUs as servers, apps and managers are told of them.
#pragma once

#include <map>
#include <span>
#include <string>

#include "model/contact.h"
#include "model/gpu.h"
#include "model/host.h"
#include "wire/xml_writer.h"

namespace divvy {

// BOINC has one description for each vendor: its best card, and a count of those in use.
void write_coprocs(XmlWriter& out, std::span<const Gpu> gpus,
                   const std::map<std::string, WorkRequest>& work = {});

void write_host_info(XmlWriter& out, const Host& host, std::span<const Gpu> gpus);

}  // namespace divvy
