// One of the demo's projects: what it has, and what its web pages and handlers answer.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ledger.h"
#include "sciences.h"
#include "signer.h"

namespace demo {

// There is one account, and nothing to steal with it.
inline constexpr std::string_view account_key = "demo";

inline constexpr int most_output_bytes = 1'000'000;

struct Program {
    std::string content;
    std::string name;  // changes with the content, as a BOINC file may never change
};

struct Project {
    Project(const Science& its_science, std::string its_url, const Path& home, const Path& apps);

    std::string master_page() const;
    std::optional<std::string> download(std::string_view name) const;

    // What lets a client upload the job's output, and nothing else.
    std::string upload_certificate(const Job& job) const;
    Path upload_path(const Job& job) const { return folder / job.output_name(); }

    // It is written once and read for each request, so it can be edited.
    Path spec_path() const { return folder / "plan_class_spec.xml"; }

    const Science& science;
    std::string url;
    Path folder;
    Program opencl_program;
    Program cuda_program;  // empty where there is none
    Ledger ledger;
    Signer code_signer;
    Signer upload_signer;
};

// Acknowledges and checks the results in a scheduler request, and sends the work that it asks for.
std::string answer_scheduler(Project& project, const std::string& request);

// Takes an output file, or says how much of it has arrived.
std::string answer_upload(const Project& project, const std::string& request);

}  // namespace demo
