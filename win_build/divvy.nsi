; Installs Divvy for the user who runs it, with no need for an administrator. /S is silent, and
; /D=FOLDER chooses the place.
Unicode true
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
Name "Divvy ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\Divvy"

!include LogicLib.nsh
!include MUI2.nsh

!define OWN_KEY "Software\Divvy"
!define STOCK_KEY "Software\Space Sciences Laboratory, U.C. Berkeley\BOINC Setup"
!define RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Divvy"

InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
Var DataDir

!define MUI_COMPONENTSPAGE_NODESC
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!define MUI_PAGE_HEADER_TEXT "Choose the Data Directory"
!define MUI_PAGE_HEADER_SUBTEXT "Projects, tasks and settings are kept there."
!define MUI_DIRECTORYPAGE_TEXT_TOP "With BOINC's own directory, Divvy goes on with its projects \
    and tasks. Exit BOINC first, and switch off its start at login."
!define MUI_DIRECTORYPAGE_TEXT_DESTINATION "Data directory"
!define MUI_DIRECTORYPAGE_VARIABLE $DataDir
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_RUN "$INSTDIR\bin\divvy.exe"
!define MUI_FINISHPAGE_RUN_PARAMETERS "--daemon"
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that runs cannot be deleted. Its tasks have a while to reach a checkpoint.
!macro RemoveClient
    ${If} ${FileExists} "$INSTDIR\bin\divvy.exe"
        Delete "$INSTDIR\bin\divvy.exe"
    ${EndIf}
    ${If} ${FileExists} "$INSTDIR\bin\divvy.exe"
        nsExec::Exec '"$INSTDIR\bin\divvycmd.exe" --quit'
        ${For} $0 1 150
            Delete "$INSTDIR\bin\divvy.exe"
            ${IfNotThen} ${FileExists} "$INSTDIR\bin\divvy.exe" ${|} ${ExitFor} ${|}
            Sleep 500
        ${Next}
    ${EndIf}
    ${If} ${FileExists} "$INSTDIR\bin\divvy.exe"
        MessageBox MB_ICONSTOP "Divvy is still running. End it, and try again." /SD IDOK
        Abort
    ${EndIf}
!macroend

Function .onInit
    ReadRegStr $DataDir HKCU "${OWN_KEY}" DataDir
    ${If} $DataDir == ""
        ReadRegStr $DataDir HKLM "${STOCK_KEY}" DATADIR
        ExpandEnvStrings $DataDir $DataDir
    ${EndIf}
    ${IfThen} $DataDir == "" ${|} StrCpy $DataDir "$LOCALAPPDATA\Divvy" ${|}
FunctionEnd

Section "Divvy"
    SectionIn RO
    !insertmacro RemoveClient
    SetOutPath $INSTDIR
    File /r "${TREE}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateDirectory $DataDir
    WriteRegStr HKCU "${OWN_KEY}" DataDir $DataDir
    DeleteRegValue HKCU "${RUN_KEY}" Divvy

    SetOutPath "$INSTDIR\bin"
    CreateDirectory "$SMPROGRAMS\Divvy"
    CreateShortcut "$SMPROGRAMS\Divvy\Start Divvy.lnk" "$INSTDIR\bin\divvy.exe" "--daemon"
    CreateShortcut "$SMPROGRAMS\Divvy\Divvy's live view.lnk" "$INSTDIR\bin\divvycmd.exe" "top"
    CreateShortcut "$SMPROGRAMS\Divvy\Divvy's commands.lnk" "$SYSDIR\cmd.exe" "/k divvycmd --help"

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Divvy
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section "Start at login"
    WriteRegStr HKCU "${RUN_KEY}" Divvy '"$INSTDIR\bin\divvy.exe" --daemon'
SectionEnd

; The data stays, and so does the key that names it. The folder may be shared with other programs,
; so files go by name.
Section Uninstall
    !insertmacro RemoveClient
    !include "${TREE}.nsh"
    Delete "$INSTDIR\uninstall.exe"
    RMDir $INSTDIR
    RMDir /r "$SMPROGRAMS\Divvy"
    DeleteRegValue HKCU "${RUN_KEY}" Divvy
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
