// The schema and the manual give each option's name, type, range and default as it is declared.
// tests/e2e/config/test_schemas.py checks that they name no other.
#include <gmock/gmock.h>

#include "cli/vocabulary.h"
#include "host/system/files.h"
#include "model/base/text.h"
#include "model/config/config.h"
#include "wire/xml/xml.h"

namespace divvy {
namespace {

std::string source_file(const std::string& name) {
    return read_file(Path{SOURCE_FILES} / name).value();
}

std::vector<Option> declared_options() {
    std::vector<Option> all(policy_options.begin(), policy_options.end());
    all.insert(all.end(), stock_options.begin(), stock_options.end());
    return all;
}

// Empty where there is none, as in a <shrink_for>, which needs its value.
std::string default_text(const Option& option) {
    const std::vector<OptionValue> values = option.defaults();
    const bool has_none = values.empty() || option.field.scope == OptionScope::shrink_for;
    return has_none ? "" : value_text(values.front());
}

// The nodes of that kind below `node`, but not those that belong to an element within it.
std::vector<XmlElement> schema_nodes(const XmlElement& node, std::string_view kind) {
    std::vector<XmlElement> found = node.children(kind);
    for (const XmlElement& child : node.children()) {
        if (child.is("xs:element")) continue;
        for (const XmlElement& each : schema_nodes(child, kind)) found.push_back(each);
    }
    return found;
}

XmlElement schema_element(const XmlElement& parent, std::string_view name) {
    for (const XmlElement& element : schema_nodes(parent, "xs:element")) {
        if (element.attribute("name") == name) return element;
    }
    return {};
}

// The schema's first group holds what <gpu_partition> and <device> have in common.
XmlElement schema_parent(const XmlElement& schema, const Option& option) {
    const XmlElement root = schema.child("xs:element");
    if (option.field.scope == OptionScope::stock) return schema_element(root, "options");
    if (option.field.scope == OptionScope::partition) return schema_element(root, "gpu_partition");
    const BlockKind* const kind = block_of(option);
    const XmlElement group = schema.children("xs:group").front();
    return kind == nullptr ? group : schema_element(group, kind->name);
}

// As in "xs:integer 0 4096 xs:token auto".
std::string type_in_schema(const XmlElement& element) {
    std::string text = element.attribute("type");
    for (const XmlElement& restriction : schema_nodes(element, "xs:restriction")) {
        text += ' ' + restriction.attribute("base");
        for (const XmlElement& facet : restriction.children()) {
            const std::optional<double> number = parse_number(facet.attribute("value"));
            text += ' ' + (number ? value_text(*number) : facet.attribute("value"));
        }
    }
    return std::string{trim(text)};
}

std::string type_for_schema(const ValueType& type) {
    std::string words =
        "xs:token " + join(std::vector<std::string>(type.words.begin(), type.words.end()), " ");
    switch (type.kind) {
        case takes::Kind::flag: return "flag";
        case takes::Kind::percent: return "percent";
        case takes::Kind::gpu_type: return "gpu_type";
        case takes::Kind::text: return "xs:string";
        case takes::Kind::choice: return words;
        default:
            return fmt::format("xs:{} {} {}{}",
                               type.kind == takes::Kind::whole_number ? "integer" : "double",
                               value_text(type.least), value_text(type.most),
                               type.words.empty() ? "" : ' ' + words);
    }
}

std::string type_for_manual(const ValueType& type) {
    std::string words =
        '`' + join(std::vector<std::string>(type.words.begin(), type.words.end()), "`, `") + '`';
    switch (type.kind) {
        case takes::Kind::flag: return "0 or 1";
        case takes::Kind::gpu_type: return "A GPU type";
        case takes::Kind::text: return "Text";
        case takes::Kind::choice: return words;
        default:
            return fmt::format("{} to {}{}{}", value_text(type.least), value_text(type.most),
                               type.kind == takes::Kind::whole_number ? ", whole" : "",
                               type.words.empty() ? "" : ", or " + words);
    }
}

std::string section_for(OptionScope scope) {
    constexpr std::array headings{"For each GPU", "For a project", "For a program",
                                  "For the computer", "Stock options"};
    const std::string start = fmt::format("\n### {}\n", headings.at(static_cast<int>(scope)));
    return std::string{between(source_file("docs/configuration.md"), start, "\n##").value()};
}

std::string row_that_begins(const std::string& page, const std::string& start) {
    return std::string{between(page, "\n| " + start, "\n").value_or("no such row")};
}

TEST(DeclaredOptions, AreInTheSchemaWithTheirTypesRangesAndDefaults) {
    const XmlDocument schema =
        XmlDocument::from_boinc(source_file("xml_schemas/cc_config.xsd"), "xs:schema", "").value();
    for (const Option& option : declared_options()) {
        SCOPED_TRACE(option.name);
        const XmlElement element =
            schema_element(schema_parent(schema.root(), option), option.name);
        EXPECT_EQ(type_in_schema(element), type_for_schema(option.type));
        const std::string help = element.child("xs:annotation").child("xs:documentation").text();
        const bool is_off = option.defaults() == std::vector<OptionValue>{false};
        EXPECT_EQ(between(help + '\n', "Default: ", ".\n").value_or(""),
                  is_off ? "" : default_text(option));
    }
}

TEST(DeclaredOptions, AreInTheManualWithTheirRangesAndDefaults) {
    for (const Option& option : declared_options()) {
        SCOPED_TRACE(option.name);
        const std::string section = section_for(option.field.scope);
        const std::string name = fmt::format("`{}`", option.name);
        EXPECT_THAT(section, testing::HasSubstr(name));
        // Stock flags and texts are only named, as none is on or set by default.
        if (option.field.scope == OptionScope::stock && option.type.most == 0) {
            EXPECT_THAT(default_text(option), testing::AnyOf("", "0"));
            continue;
        }
        const std::string usual = default_text(option);
        const std::string shown = usual.empty()         ? "None"
                                  : parse_number(usual) ? usual
                                                        : '`' + usual + '`';
        EXPECT_THAT(
            row_that_begins(section, name),
            testing::EndsWith(fmt::format("| {} | {} |", type_for_manual(option.type), shown)));
    }
}

TEST(DeclaredOptions, HaveTheirFlagsInTheManualOfSetGpuWhichHasNoOthers) {
    const std::string section{
        between(source_file("docs/divvycmd.md"), "\n## set-gpu\n", "\n## ").value()};
    std::ptrdiff_t flags = 0;
    for (const OptionEntry& flag : own_options()) {
        if (flag.command != Command::set_gpu) continue;
        ++flags;
        const std::string usage{trim(flag.name + ' ' + replace_all(flag.value, "|", "\\|"))};
        const std::string element =
            flag.sets == nullptr ? "" : fmt::format("<{}>", flag.sets->name);
        EXPECT_THAT(row_that_begins(section, '`' + usage + '`'),
                    testing::AllOf(testing::StartsWith(" | "), testing::HasSubstr(element)))
            << usage;
    }
    const auto is_row = [](const std::string& line) { return line.starts_with("| `--"); };
    EXPECT_EQ(std::ranges::count_if(split_lines(section), is_row), flags);
}

}  // namespace
}  // namespace divvy
