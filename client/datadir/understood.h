// What each kind of file was understood to say. No key or password is among it.
#pragma once

#include "datadir/setting_list.h"
#include "model/config/config.h"
#include "model/plan/contact.h"
#include "model/plan/situation.h"
#include "model/state/state.h"
#include "wire/xml/xml.h"

namespace divvy {

// Of the stock options, only those that differ from the default.
SettingList understood(const Config& config);

// With `override_root`, only the preferences that it names.
SettingList understood(const Preferences& preferences, const XmlElement& override_root = {});

SettingList understood(const AppConfig& config);
SettingList understood(const AppCatalog& catalog);
SettingList understood(const Account& account, const ProjectPreferences& preferences);
SettingList understood(const AccountManager& manager);
SettingList understood(const State& state);
SettingList understood(const SchedulerReply& reply);
SettingList understood(const Situation& situation);
SettingList understood(const std::vector<Device>& devices);

}  // namespace divvy
