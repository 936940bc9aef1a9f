// Fields whose choices are the projects, apps and cards of one computer.
#pragma once

#include "connection/mirror.h"
#include "models/forms/form.h"

namespace divvy::manager {

struct CardEntry {
    std::string type;
    int number = 0;
    QString name;
};

// A copy of what an editor needs to know of the client.
struct Inventory {
    bool is_divvy = false;
    Rows<ProjectRow> projects;
    std::vector<AppEntry> apps;
    std::vector<CardEntry> cards;
    std::vector<GpuReport> gpus;  // Divvy's
};

Inventory inventory_of(const Mirror& client, bool is_divvy);

Field project_field(const Inventory& inventory);

// The apps of the project at `url` or, if that is empty, of the one in the record's <url>. A name
// may also be typed, for an app that the project has not sent yet.
Field app_field(std::string path, const Inventory& inventory, Field::Need need,
                const std::string& url = {});

Field plan_class_field(const Inventory& inventory, const QString& url);
Field vendor_field(const Inventory& inventory);
Field card_field(const Inventory& inventory);

}  // namespace divvy::manager
