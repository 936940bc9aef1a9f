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

// BOINC has one description for each vendor: a count of the cards in use, and the card that the
// work asked for will run on, or else the best.
void write_coprocs(XmlWriter& out, std::span<const Gpu> gpus,
                   const std::map<std::string, WorkRequest>& work = {});

// coproc_info.xml, which lists every detected card.
std::string write_coproc_info(std::span<const Gpu> gpus);

void write_host_info(XmlWriter& out, const Host& host, std::span<const Gpu> gpus);

}  // namespace divvy
