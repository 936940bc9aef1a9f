// The records that several of BOINC's formats hold, where a list of fields is not enough.
#pragma once

#include <string>

#include "model/state/project.h"
#include "wire/xml/record_reader.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

// A server may state any size, and sums of them must not overflow.
inline constexpr Bytes most_stated_size{std::int64_t{1} << 44};
inline constexpr std::size_t longest_url = 1000;

// The elements with which the records of the state file and of the journal begin.
bool is_stored_record(std::string_view name);

// The part of a <file_info> that a server may set. A plain <url> is for uploading if it leads to
// the upload handler, or the file is marked as an output.
File read_file_description(RecordReader& in);

// <file> and <result> as the state file has them.
File read_stored_file(const XmlElement& element, Problems& problems);
Task read_stored_task(const XmlElement& element, Problems& problems);
void write_stored_file(XmlWriter& out, const File& file);
void write_stored_task(XmlWriter& out, const Task& task);

// Gives the GPU type BOINC's spelling, and takes a GPU count of 0 for none.
AppVersion read_app_version(const XmlElement& element, Problems& problems);
Workunit read_workunit(const XmlElement& element, Problems& problems);

// An app's stderr as UTF-8, in a CDATA block that nothing in it can end early.
std::string stderr_block(std::string_view text);

void write_backoffs(XmlWriter& out, const std::map<std::string, WorkBackoff>& by_resource);

// The three elements in which the client states its BOINC version.
void write_client_version(XmlWriter& out);

}  // namespace divvy
