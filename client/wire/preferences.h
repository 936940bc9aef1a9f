// global_prefs.xml and global_prefs_override.xml.
#pragma once

#include <string>
#include <string_view>

#include "model/config.h"
#include "model/problem.h"
#include "wire/xml_writer.h"

namespace divvy {

// Lays the file's settings over `base`.
Parsed<Preferences> read_preferences(std::string_view bytes, const std::string& file,
                                     Preferences base);

// A <global_preferences> element, for apps and servers.
void write_preferences(XmlWriter& out, const Preferences& preferences);

}  // namespace divvy
