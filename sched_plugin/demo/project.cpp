#include "project.h"

#include <fmt/core.h>

namespace demo {

Project::Project(const Science& its_science, std::string its_url, const Path& home,
                 std::string its_program)
    : science{its_science},
      url{std::move(its_url)},
      folder{home / science.app},
      program{std::move(its_program)},
      ledger{folder, std::string{science.app}},
      code_signer{folder / "code_key.der"},
      upload_signer{folder / "upload_key.der"} {}

std::string Project::program_name() const {
    return fmt::format("{}_app_{}", science.app, md5_hex(program).substr(0, 8));
}

std::string Project::master_page() const {
    return fmt::format(R"(<html><head>
<!-- <scheduler>{0}cgi</scheduler> -->
<link rel="boinc_scheduler" href="{0}cgi">
<title>{1}</title></head>
<body>{1}, a project of Divvy's demo, has validated {2} results.</body></html>
)",
                       url, science.title, ledger.count(true));
}

std::optional<std::string> Project::download(std::string_view name) const {
    if (name == program_name()) return program;
    const std::optional<Job> job = Job::named(science.app, name);
    return job && name == job->input_name() ? std::optional{job->input()} : std::nullopt;
}

std::string Project::upload_certificate(const Job& job) const {
    return upload_signer.sign(fmt::format("<name>{}</name><max_nbytes>{}</max_nbytes>",
                                          job.output_name(), most_output_bytes));
}

}  // namespace demo
