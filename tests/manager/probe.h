// A Qt plugin through which tests see the real manager as a screen reader would. Input comes from
// the X server. It also puts QAbstractItemModelTester on every model that a table shows.
//
// Each line sent to the socket that the plugin is named with is answered by a line of JSON.
#pragma once

#include <QGenericPlugin>

class ProbePlugin : public QGenericPlugin {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID QGenericPluginFactoryInterface_iid FILE "probe.json")

public:
    QObject* create(const QString& name, const QString& socket) override;
};
