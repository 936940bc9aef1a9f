// global_prefs.xml, which comes from a web site, and the user's global_prefs_override.xml.
#pragma once

#include <string>
#include <string_view>

#include "model/base/problem.h"
#include "model/config/preferences.h"
#include "wire/xml/xml.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

inline constexpr const char* web_preferences_file = "global_prefs.xml";
inline constexpr const char* own_preferences_file = "global_prefs_override.xml";

// `root` itself if it has no <venue> of that name.
XmlElement block_for_venue(const XmlElement& root, std::string_view venue);

Parsed<Preferences> read_web_preferences(std::string_view bytes, std::string_view venue);

// The file for the content of a <global_preferences> that `source` sent.
std::string write_web_preferences(std::string_view content, const std::string& source,
                                  const std::string& scheduler);

// Lays the override's settings over `base`.
Parsed<Preferences> read_own_preferences(std::string_view bytes, const Preferences& base);

// The override's <host_venue>, or empty.
std::string venue_chosen_in(std::string_view bytes);

// A <global_preferences> element, for apps, servers and managers.
void write_preferences(XmlWriter& out, const Preferences& preferences);

}  // namespace divvy
