#include "models/forms/pickers.h"

#include "connection/text.h"
#include "model/base/names.h"
#include "models/statuses.h"

namespace divvy::manager {
namespace {

std::string text_in(const Record& record, const std::string& path) {
    return record.contains(path) ? record.at(path) : "";
}

void offer(Choices& choices, const std::string& value, const QString& label) {
    if (std::ranges::count(choices, value, &Choice::value) == 0) choices.push_back({value, label});
}

}  // namespace

Inventory inventory_of(const Mirror& client, bool is_divvy) {
    Inventory inventory{is_divvy, client->projects, client->catalogue.apps, {}, client->gpus};
    for (const GpuReport& gpu : client->gpus)
        inventory.cards.push_back({gpu.type, gpu.number, qt(gpu.name)});
    for (const VendorEntry& vendor : client->catalogue.vendors) {
        for (int number = 0; !is_divvy && number < vendor.count; ++number)
            inventory.cards.push_back({vendor.type.toStdString(), number, vendor.name});
    }
    return inventory;
}

Field project_field(const Inventory& inventory) {
    Choices choices;
    for (const auto& project : inventory.projects)
        offer(choices, project->key.toStdString(), project->name);
    return choice_field("url", Tr::tr("Project"), choices, Field::Need::required);
}

Field app_field(std::string path, const Inventory& inventory, Field::Need need,
                const std::string& url) {
    const auto choices = [apps = inventory.apps, need, url](const Record& record) {
        Choices named;
        if (need != Field::Need::required) offer(named, "", Tr::tr("All applications"));
        for (const AppEntry& app : apps) {
            if (!same_project(app.project_url.toStdString(),
                              url.empty() ? text_in(record, "url") : url))
                continue;
            offer(named, app.name.toStdString(),
                  app.friendly_name == app.name ? app.name
                                                : app.friendly_name + " (" + app.name + ')');
        }
        return named;
    };
    return {std::move(path), Tr::tr("Application"), Field::Kind::open_choice, need, {}, choices};
}

Field plan_class_field(const Inventory& inventory, const QString& url) {
    const auto choices = [apps = inventory.apps, url](const Record& record) {
        Choices classes;
        for (const AppEntry& app : apps) {
            if (app.project_url != url || app.name != qt(text_in(record, "app_name"))) continue;
            for (const QString& name : app.plan_classes)
                offer(classes, name.toStdString(), name.isEmpty() ? Tr::tr("None") : name);
        }
        offer(classes, "", Tr::tr("None"));
        return classes;
    };
    return {"plan_class", Tr::tr("Plan class"), Field::Kind::open_choice, Field::Need::optional, {},
            choices};
}

Field vendor_field(const Inventory& inventory) {
    Choices choices{{"", Tr::tr("All vendors")}};
    for (const CardEntry& card : inventory.cards)
        offer(choices, card.type, vendor_text(qt(card.type)));
    return choice_field("type", Tr::tr("Vendor"), choices);
}

Field card_field(const Inventory& inventory) {
    const auto choices = [cards = inventory.cards](const Record& record) {
        Choices numbers{{"", Tr::tr("All cards")}};
        const std::string type = text_in(record, "type");
        for (const CardEntry& card : cards) {
            const QString number = QString::number(card.number);
            if (type.empty()) offer(numbers, number.toStdString(), Tr::tr("Card %1").arg(number));
            if (means_the_same(card.type, type))
                offer(numbers, number.toStdString(), number + ": " + card.name);
        }
        return numbers;
    };
    return {"device_num", Tr::tr("Card"), Field::Kind::choice, Field::Need::optional, {}, choices};
}

}  // namespace divvy::manager
