#include "host/sandbox/places-posix.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "model/base/text.h"

namespace divvy {
namespace {

// Empty if there is no such file. A relative path counts as none, as it would begin in the slot,
// where the app could make it lead anywhere.
Path real_path(const Path& path) {
    std::error_code error;
    return path.is_absolute() ? std::filesystem::canonical(path, error) : Path{};
}

// It holds all of Divvy's helpers and libraries.
Path keepers_folder() {
    return real_path("/proc/self/exe").parent_path();
}

std::vector<std::string> fields_of(const std::string& text) {
    std::vector<std::string> fields;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
        end = std::min(text.find(':', at), text.size());
        fields.push_back(text.substr(at, end - at));
    }
    return fields;
}

// The entries that are links, which a folder's listing tells without a look at each.
std::vector<Path> links_in(const Path& folder) {
    std::vector<Path> links;
    std::error_code error;
    for (std::filesystem::directory_iterator entry{folder, error}, end; !error && entry != end;
         entry.increment(error)) {
        if (std::error_code unknown; entry->is_symlink(unknown)) links.push_back(entry->path());
    }
    return links;
}

// /run/user holds each session's keys and sockets, and systemd counts it among the homes too.
std::vector<Path> homes() {
    constexpr int first_person = 1000;
    const auto own = static_cast<int>(geteuid());
    std::vector<Path> found = links_in("/home");
    found.insert(found.end(), {"/home", "/root", "/run/user", environment_value("HOME")});
    for (const std::string& line : split_lines(text_of_file("/etc/passwd"))) {
        const std::vector<std::string> user = fields_of(line);
        const int id = user.size() > 5 ? parse_integer(user[2]).value_or(-1) : -1;
        if (id >= first_person || id == own) found.emplace_back(user[5]);
    }
    return found;
}

// Debian links the settings and the password into /etc, and the system's certificates from there.
// Other clients' directories hold keys too.
std::vector<Path> data_places(const Path& data_dir) {
    std::vector<Path> found = links_in(data_dir);
    std::erase(found, data_dir / "ca-bundle.crt");
    for (const char* folder : {"projects", "slots"})
        std::ranges::copy(links_in(data_dir / folder), std::back_inserter(found));
    found.insert(found.end(), {data_dir, "/var/lib/divvy", "/var/lib/boinc",
                               "/var/lib/boinc-client", "/etc/boinc-client/gui_rpc_auth.cfg"});
    return found;
}

// System accounts and containers name these as their homes, and no program runs without them.
bool is_of_the_system(const Path& path) {
    constexpr std::array folders{"/",    "/bin", "/dev",     "/etc",     "/proc",    "/sbin",
                                 "/sys", "/usr", "/usr/bin", "/usr/lib", "/usr/sbin"};
    return std::ranges::count(folders, path.native()) > 0;
}

// What another user keeps from this one needs no rule, and a rule would cost its neighbours.
bool needs_shutting(const Path& path) {
    struct stat info {};
    if (is_of_the_system(path) || stat(path.c_str(), &info) != 0) return false;
    const auto may = [&](int mode) { return access(path.c_str(), mode) == 0; };
    if (S_ISDIR(info.st_mode)) return info.st_uid == geteuid() || may(X_OK);
    return S_ISREG(info.st_mode) && (info.st_uid == geteuid() || may(R_OK) || may(W_OK));
}

void add_shut(FileRules& rules, const std::vector<Path>& paths) {
    for (const Path& path : paths) {
        const Path real = real_path(path);
        if (needs_shutting(real) && std::ranges::count(rules.shut, real) == 0)
            rules.shut.push_back(real);
    }
}

std::vector<Path> paths_in_variable(const char* name) {
    const std::vector<std::string> fields = fields_of(environment_value(name));
    return {fields.begin(), fields.end()};
}

// The files by which OpenCL's loaders find drivers. A variable may also name a library itself.
std::vector<Path> driver_listings() {
    std::vector<Path> listings = entries_of("/etc/OpenCL/vendors");
    for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "OCL_ICD_FILENAMES"}) {
        for (const Path& path : paths_in_variable(name)) {
            std::ranges::copy_if(entries_of(real_path(path)), std::back_inserter(listings),
                                 [](const Path& entry) { return entry.extension() == ".icd"; });
            listings.push_back(path);
        }
    }
    return listings;
}

// A driver reads its compiler's files from beside its library, and PoCL from ../share/pocl.
std::vector<Path> driver_files() {
    std::vector<Path> files = driver_listings();
    std::vector<Path> libraries{"libcuda.so.1"};
    for (const Path& file : files) {
        const bool is_listing = file.extension() == ".icd";
        if (is_listing) libraries.emplace_back(trim(text_of_file(real_path(file))));
        if (contains(file.filename().native(), ".so")) libraries.push_back(file);
    }
    std::vector<Path> folders = paths_in_variable("LD_LIBRARY_PATH");
    folders.emplace_back("/");
    for (const Path& library : libraries) {
        for (const Path& folder : folders) {
            const Path real = real_path(folder / library);
            if (real.empty()) continue;
            files.insert(files.end(),
                         {real, real.parent_path(), real.parent_path() / "../share/pocl"});
        }
    }
    return files;
}

// Of any other folder on the search path, which may hold anything, only the libraries are readable.
void add_readable(FileRules& rules, const Path& data_dir) {
    std::vector<Path> wanted = driver_files();
    for (const char* name : {"OPENCL_LAYERS", "LD_PRELOAD"})
        std::ranges::copy(paths_in_variable(name), std::back_inserter(wanted));
    for (const Path& folder : paths_in_variable("LD_LIBRARY_PATH")) {
        if (!rules.is_shut(real_path(folder))) continue;
        std::ranges::copy_if(entries_of(folder), std::back_inserter(wanted), [](const Path& file) {
            return file.extension() == ".so" || contains(file.filename().native(), ".so.");
        });
    }
    const Path own_libraries = keepers_folder();
    if (rules.is_shut(own_libraries) && !rules.leads_to_shut(own_libraries))
        rules.readable.push_back(own_libraries);
    for (const Path& path : wanted) {
        const Path real = real_path(path);
        if (rules.is_shut(real) && !rules.leads_to_shut(real) && !is_within(real, data_dir))
            rules.readable.push_back(real);
    }
}

// An app that could replace Divvy's programs would be outside the sandbox at their next start.
// Root's apps can change the whole system anyway.
void protect_own_programs(FileRules& rules) {
    for (const Path& folder : {keepers_folder(), real_path(keepers_folder() / "../../bin")}) {
        if (geteuid() == 0 || access(folder.c_str(), W_OK) != 0 || rules.is_shut(folder) ||
            rules.leads_to_shut(folder))
            continue;
        rules.shut.push_back(folder);
        rules.readable.push_back(folder);
    }
}

bool can_make_files_in(Path folder, const FileRules& rules) {
    while (folder.has_relative_path() && !path_exists(folder)) folder = folder.parent_path();
    return rules.may_change(real_path(folder));
}

}  // namespace

Result<FileRules> file_rules_for(const Sandbox& sandbox) {
    const Result<std::string> mounts = read_file("/proc/self/mountinfo");
    if (!mounts) return error_of(mounts);
    FileRules rules{.own = {real_path(sandbox.slot), real_path(sandbox.project)}};
    add_shut(rules, data_places(sandbox.data_dir));
    add_shut(rules, homes());
    add_shut(rules, other_places_of(rules.shut, *mounts));
    const Path data_dir = real_path(sandbox.data_dir);
    if (!rules.is_shut(data_dir)) return failure("cannot shut {}", sandbox.data_dir.string());
    add_readable(rules, data_dir);
    protect_own_programs(rules);
    return rules;
}

Environment environment_inside(const Sandbox& sandbox, const FileRules& rules) {
    Environment environment{{"HOME", sandbox.project.string()}};
    const auto replace = [&](const char* name, const Path& inside, const std::string& usual = "") {
        const std::string set = environment_value(name);
        const std::string folder = set.empty() ? usual : set;
        if (!folder.empty() && !can_make_files_in(folder, rules))
            environment[name] = inside.string();
    };
    replace("TMPDIR", sandbox.slot, "/tmp");
    replace("XDG_RUNTIME_DIR", sandbox.slot);
    // Without these, some libraries go by the password database and not by HOME. Mesa is one.
    for (const auto& [name, inside] : {std::pair{"XDG_CACHE_HOME", kernel_cache_of(sandbox)},
                                       {"XDG_CONFIG_HOME", sandbox.project / ".config"},
                                       {"XDG_DATA_HOME", sandbox.project / ".local/share"},
                                       {"XDG_STATE_HOME", sandbox.project / ".local/state"}}) {
        if (environment_value(name).empty()) environment[name] = inside.string();
        replace(name, inside);
    }
    // Where these are not set, each driver keeps its cache below XDG_CACHE_HOME or HOME.
    for (const char* name :
         {"CUDA_CACHE_PATH", "__GL_SHADER_DISK_CACHE_PATH", "AMD_COMGR_CACHE_DIR", "NEO_CACHE_DIR",
          "cl_cache_dir", "MESA_SHADER_CACHE_DIR", "POCL_CACHE_DIR"}) {
        replace(name, kernel_cache_of(sandbox));
    }
    return environment;
}

}  // namespace divvy
