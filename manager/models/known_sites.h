// Sites to choose from when the client has no list of its own.
#pragma once

#include <vector>

#include "connection/records.h"

namespace divvy::manager {

inline constexpr const char* project_list_url = "https://boinc.berkeley.edu/projects.php";

inline std::vector<Link> known_projects() {
    return {{"Amicable Numbers", "https://sech.me/boinc/Amicable/"},
            {"Asteroids@home", "https://asteroidsathome.net/boinc/"},
            {"Climateprediction.net", "https://climateprediction.net/"},
            {"Einstein@Home", "https://einstein.phys.uwm.edu/"},
            {"GPUGRID", "https://gpugrid.net/gpugrid/"},
            {"LHC@home", "https://lhcathome.cern.ch/lhcathome/"},
            {"MilkyWay@home", "https://milkyway.cs.rpi.edu/milkyway/"},
            {"Moo! Wrapper", "https://moowrap.net/"},
            {"NumberFields@home", "https://numberfields.asu.edu/NumberFields/"},
            {"PrimeGrid", "https://www.primegrid.com/"},
            {"Rosetta@home", "https://boinc.bakerlab.org/rosetta/"},
            {"SRBase", "https://srbase.my-firewall.org/sr5/"},
            {"World Community Grid", "https://www.worldcommunitygrid.org/"}};
}

inline std::vector<Link> known_account_managers() {
    return {{"BAM!", "https://bam.boincstats.com/"},
            {"GRCPool", "https://grcpool.com/"},
            {"Science United", "https://scienceunited.org/"}};
}

}  // namespace divvy::manager
