// The GUI RPCs that ask a project's web site before attaching. Each starts with one call, and its
// answer is fetched with another that ends in "_poll". Answers hold keys, so each connection has
// its own.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "daemon/core/log.h"
#include "model/base/result.h"
#include "net/http.h"
#include "wire/xml/xml.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

class WebCalls {
public:
    WebCalls(Log& log, Http& http) : log_{log}, http_{http} {}

    static bool knows(std::string_view name);
    Result<> answer(const XmlElement& call, XmlWriter& reply);

private:
    Log& log_;
    Http& http_;
    // By the call's name: the content of its answer, as far as there is one yet.
    std::map<std::string_view, std::shared_ptr<std::string>> answers_;
};

}  // namespace divvy
