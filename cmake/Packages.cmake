# The Debian packages divvy-client and divvy-manager. scripts/package makes them.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Divvy project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Each group of components is a package.
set(CPACK_COMPONENTS_ALL client service)
set(CPACK_COMPONENT_CLIENT_GROUP client)
set(CPACK_COMPONENT_SERVICE_GROUP client)
set(CPACK_DEBIAN_CLIENT_PACKAGE_NAME divvy-client)
set(CPACK_DEBIAN_CLIENT_DESCRIPTION [[
BOINC client that shares each GPU between projects and the desktop
Divvy computes for BOINC's science projects. Each project gets a percentage of
a GPU, which is enforced inside its unmodified apps.

This package has the client and its service, the commands divvycmd, divvy-run
and divvy-switch, and a demo that needs no account, network or GPU.]])
# The demo needs some OpenCL driver.
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS "adduser, ca-certificates, pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_CLIENT_PACKAGE_SUGGESTS divvy-manager)
set(CPACK_DEBIAN_CLIENT_PACKAGE_CONTROL_EXTRA postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_CLIENT_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_LIST_DIR}/linux/debian/)
set(CPACK_DEBIAN_CLIENT_PACKAGE_CONTROL_STRICT_PERMISSION ON)

if(DIVVY_MANAGER)
    list(APPEND CPACK_COMPONENTS_ALL manager)
    set(CPACK_DEBIAN_MANAGER_PACKAGE_NAME divvy-manager)
    set(CPACK_DEBIAN_MANAGER_DESCRIPTION [[
graphical manager for Divvy and BOINC clients
It adds projects, shows tasks and transfers, and has the sliders that share
each GPU. The client may run on this computer or on another.]])
    # Qt loads its support for X11 and Wayland as plugins.
    set(CPACK_DEBIAN_MANAGER_PACKAGE_DEPENDS qt6-qpa-plugins)
    set(CPACK_DEBIAN_MANAGER_PACKAGE_RECOMMENDS "divvy-client, qt6-wayland")
endif()

include(CPack)
