// One command's operands, its calls to the client, and its exit status.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "boinccmd/rpc_client.h"
#include "model/base/boinc_codes.h"

namespace divvy::boinccmd {

struct Argument {
    std::string_view name;
    std::string value;
};

// The request is left open, so that more arguments can be added.
XmlWriter request_for(std::string_view call, std::initializer_list<Argument> arguments = {});

// Empty arguments are written too, since a client treats them differently from missing ones.
void add_arguments(XmlWriter& request, std::initializer_list<Argument> arguments);

class Session {
public:
    Session(RpcClient client, std::span<const std::string> operands)
        : client_{std::move(client)}, operands_{operands} {}

    std::size_t operand_count() const { return operands_.size(); }
    std::string operand(std::size_t index) const;

    // The first operand, or the URL of the attached project that has it as its name.
    std::string project_url();

    // Whether an operand is one of `choices`, as in "retry|abort". Says so if it is not.
    bool is_one_of(std::size_t index, std::string_view choices) const;

    // The reply, which lives as long as the session. It is null only if none came: boinccmd takes
    // a refusal of most questions for an empty answer.
    XmlElement ask(XmlWriter request);
    XmlElement ask(std::string_view call) { return ask(request_for(call)); }

    // The reply's element of that name. Its lack is a failure, with this status if the client
    // wanted a password.
    XmlElement ask_for(std::string_view name, XmlWriter request,
                       int if_unauthorized = code::bad_xml);

    // Whether the client has answered with <success/>.
    bool order(XmlWriter request);
    bool order(std::string_view call) { return order(request_for(call)); }

    int status() const { return status_; }
    void set_status(int number) { status_ = number; }

private:
    RpcClient client_;
    std::span<const std::string> operands_;
    std::vector<XmlDocument> replies_;
    int status_ = 0;
};

}  // namespace divvy::boinccmd
