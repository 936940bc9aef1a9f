#include "boinccmd/error_text.h"

#include <array>

#include "boinccmd/form.h"

namespace divvy::boinccmd {
namespace {

// The error numbers that a GUI RPC, a project's account pages or an account manager can return.
constexpr auto error_phrases = std::to_array<Phrase>({
    {0, "Success"},
    {-102, "read() failed"},
    {-107, "connect() failed"},
    {-108, "fopen() failed"},
    {-112, "unexpected XML tag or syntax"},
    {-113, "can't resolve hostname"},
    {-120, "RSA key check failed for file"},
    {-123, "no signature"},
    {-130, "already attached to project"},
    {-136, "no database rows found in lookup/enumerate"},
    {-137, "database lookup not unique"},
    {-138, "can't connect to database"},
    {-150, "system call not implemented"},
    {-155, "authentication error"},
    {-161, "not found"},
    {-178, "invalid parameter"},
    {-182, "timeout"},
    {-183, "project down"},
    {-184, "transient HTTP error"},
    {-188, "bad username"},
    {-189, "invalid URL"},
    {-199, "retry"},
    {-203, "no available network connection"},
    {-204, "operation in progress"},
    {-205, "bad email address"},
    {-206, "bad password"},
    {-207, "email already registered"},
    {-208, "account creation disabled"},
    {-212, "Invalid account key"},
    {-215, "signing key failure"},
    {-219, "wrong URL"},
    {-224, "permanent HTTP error"},
    {-238, "HTTPS needed"},
    {-242, "This project requires to consent to its terms of use"},
});

}  // namespace

std::string error_text(int number) {
    return std::string{phrase_for(number, error_phrases, fmt::format("Error {}", number))};
}

}  // namespace divvy::boinccmd
