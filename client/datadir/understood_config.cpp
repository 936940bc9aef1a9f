#include <fmt/core.h>

#include "datadir/understood.h"

namespace divvy {
namespace {

void add_device_match(SettingList& list, const DeviceMatch& device) {
    list.add("id", device.id);
    list.add("type", device.type);
    list.add("device_num", device.number);
}

void add_app_match(SettingList& list, const AppMatch& match) {
    list.add("url", match.url);
    list.add("app", match.app);
}

template <class Owner>
void add_unless_default(SettingList& list, std::span<const Option> table, const Owner& owner) {
    for (const Option& option : table) {
        if (option.field.scope != Owner::scope) continue;
        const std::vector<OptionValue> values = option.values_in(owner);
        if (values == option.defaults()) continue;
        for (const OptionValue& value : values) list.add(option, value);
    }
}

void add_proxy(SettingList& list, const HttpOptions& http) {
    SettingList proxy;
    for (const auto& [kind, server] :
         {std::pair{"http", http.proxy.http}, {"socks", http.proxy.socks}}) {
        if (!server.applies()) continue;
        proxy.add(fmt::format("{}_server_name", kind), server.name);
        proxy.add(fmt::format("{}_server_port", kind), server.port);
    }
    proxy.add("no_proxy", http.proxy.exceptions);
    list.add("proxy_info", proxy);
}

void add_device_options(SettingList& list, const Options& options) {
    for (const DeviceMatch& device : options.ignored_gpus) {
        SettingList block;
        add_device_match(block, device);
        list.append("ignore_dev", block);
    }
    for (const GpuExclusion& exclusion : options.exclusions) {
        SettingList block;
        add_app_match(block, exclusion.work);
        add_device_match(block, exclusion.device);
        list.append("exclude_gpu", block);
    }
    for (const DeclaredDevices& declared : options.declared) {
        SettingList block;
        block.add("type", declared.type);
        block.add("count", declared.numbers.size());
        block.add("peak_flops", declared.peak_flops);
        block.add("non_gpu", !declared.are_gpus);
        list.append("coproc", block);
    }
}

void add_gpu_rules(SettingList& list, const GpuRules& rules) {
    for (const WrittenOption& each : rules.options) list.add(*each.option, each.value);
    for (const BlockKind& kind : block_kinds) {
        for (const WrittenBlock& written : rules.*kind.blocks) {
            SettingList block;
            block.add(kind.key, written.subject);
            for (const WrittenOption& each : written.options) block.add(*each.option, each.value);
            list.append(kind.name, block);
        }
    }
}

void add_rules_and_hours(SettingList& list, const GpuRules& rules) {
    add_gpu_rules(list, rules);
    for (const HoursRule& rule : rules.during) {
        SettingList block;
        block.add("days", weekdays_text(rule.hours.days));
        block.add("from", time_of_day_text(rule.hours.from));
        block.add("to", time_of_day_text(rule.hours.to));
        add_gpu_rules(block, rule.rules);
        list.append("during", block);
    }
}

SettingList partition_settings(const Policy& policy) {
    SettingList list;
    add_rules_and_hours(list, policy.all_gpus);
    for (const DeviceRule& rule : policy.devices) {
        SettingList block;
        add_device_match(block, rule.device);
        add_rules_and_hours(block, rule.rules);
        list.append("device", block);
    }
    for (const AppMatch& match : policy.needs_fp64) {
        SettingList block;
        add_app_match(block, match);
        list.append("needs_fp64", block);
    }
    add_unless_default(list, policy_options, policy);
    return list;
}

}  // namespace

SettingList understood(const Config& config) {
    SettingList options;
    add_unless_default(options, stock_options, config.options);
    add_proxy(options, config.options.http);
    add_device_options(options, config.options);
    SettingList list;
    list.add("options", options);
    list.add("gpu_partition", partition_settings(config.policy));
    return list;
}

}  // namespace divvy
