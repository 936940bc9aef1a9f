add_library(manager_models STATIC
    columns.cpp
    forms/app_form.cpp
    forms/card_switch.cpp
    forms/config_form.cpp
    forms/draft.cpp
    forms/form.cpp
    forms/option_fields.cpp
    forms/pickers.cpp
    forms/preferences_form.cpp
    gpu_words.cpp
    gpus/curves.cpp
    gpus/patches.cpp
    gpus/share_control.cpp
    gpus/sliders.cpp
    plain_text.cpp
    properties.cpp
    quantities.cpp
    statuses.cpp
    table.cpp)
target_link_libraries(manager_models PUBLIC manager_connection Qt6::Gui)
