// An XML file whose elements can be read as values, and blamed by their line.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "divvy/sched/reading.h"

namespace divvy::sched {

std::string lower_case(std::string text);

// Without comments, and without white space at either end.
std::string text_of(pugi::xml_node element);

class XmlSource {
public:
    XmlSource(std::string_view bytes, std::string file, const char* root_name);

    // Null after an error.
    pugi::xml_node root() const { return root_; }

    // Each notes an error if the text is not of that kind. An absent element is 0 or false.
    double number(pugi::xml_node element, double least, double most);
    int integer(pugi::xml_node element, int least, int most);
    bool flag(pugi::xml_node element);

    void fail(pugi::xml_node where, std::string_view cause);
    void warn(pugi::xml_node where, std::string_view cause);

    template <class T>
    Reading<T> finish(T value) {
        return {std::move(value), std::move(error_), std::move(warnings_)};
    }

private:
    std::string message(pugi::xml_node where, std::string_view cause);

    pugi::xml_document document_;
    pugi::xml_node root_;
    std::string file_;
    std::string error_;
    std::vector<std::string> warnings_;
};

Reading<std::string> load_bytes(const std::string& path);

}  // namespace divvy::sched
