; Installs Divvy for the user who runs it, with no need for an administrator. /S is silent,
; /DATA=FOLDER chooses the data directory, and /D=FOLDER, which must come last, the programs' place.
Unicode true
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
Name "Divvy ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\Divvy"
; Otherwise a silent installation would pass over a file that it cannot replace.
AllowSkipFiles off
; The programs' size would mislead on the page for the data directory.
SpaceTexts none

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Divvy
VIAddVersionKey FileDescription "Divvy's installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WordFunc.nsh

!define OWN_KEY "Software\Divvy"
!define RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Divvy"
!define SCRATCH "divvy_setup.tmp"

InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
Var DataDir
Var StockDataDir
Var WordsOnStock
; Of an earlier installation, if there is one.
Var EarlierPlace
Var EarlierDataDir

!include refusals.nsh
!include paths.nsh
!include files.nsh
!include command_line.nsh
!include running.nsh
!include program_folder.nsh
!include data_directory.nsh

!define MUI_ICON divvy.ico
!define MUI_UNICON divvy.ico
!define MUI_COMPONENTSPAGE_NODESC
!insertmacro MUI_PAGE_COMPONENTS
!define MUI_DIRECTORYPAGE_VERIFYONLEAVE
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE LeaveProgramsPage
!insertmacro MUI_PAGE_DIRECTORY
!define MUI_PAGE_HEADER_TEXT "Choose the Data Directory"
!define MUI_PAGE_HEADER_SUBTEXT "Projects, tasks and settings are kept there."
!define MUI_DIRECTORYPAGE_TEXT_TOP $WordsOnStock
!define MUI_DIRECTORYPAGE_TEXT_DESTINATION "Data directory"
!define MUI_DIRECTORYPAGE_VARIABLE $DataDir
!define MUI_DIRECTORYPAGE_VERIFYONLEAVE
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE LeaveDataPage
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!ifdef HAS_MANAGER
    !define MUI_FINISHPAGE_RUN "$INSTDIR\bin\divvy-manager.exe"
    !define AT_LOGIN '"$INSTDIR\bin\divvy-manager.exe" --autostart'
!else
    !define MUI_FINISHPAGE_RUN "$INSTDIR\bin\divvy.exe"
    !define MUI_FINISHPAGE_RUN_PARAMETERS "--daemon"
    !define AT_LOGIN '"$INSTDIR\bin\divvy.exe" --daemon'
!endif
!define MUI_FINISHPAGE_LINK "Licences of the libraries that Divvy contains"
!define MUI_FINISHPAGE_LINK_LOCATION "$INSTDIR\licences\README.txt"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Divvy's programs will be removed from the folder below. Your \
    projects, tasks and settings stay in $DataDir."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
LangString ^DirBrowseText ${LANG_ENGLISH} "Choose a folder:"

Function LeaveProgramsPage
    Call RequireTypedFolder
    Call RequireProgramFolder
FunctionEnd

Function LeaveDataPage
    Call RequireTypedFolder
    Call RequireDataDirectory
FunctionEnd

Section "Divvy"
    SectionIn RO
    Call RequireProgramFolder
    Call RequireDataDirectory
    !insertmacro Unpack
    !insertmacro NoteWhatRuns
    !insertmacro EndPrograms $EarlierPlace
    !insertmacro EndPrograms $INSTDIR
    !insertmacro AwaitReleaseOfFiles $EarlierPlace
    !insertmacro AwaitReleaseOfFiles $INSTDIR
    !insertmacro AwaitReleaseOfFiles "$INSTDIR\${SCRATCH}\new"
    Call PutFilesInPlace
    Call RemoveEarlierElsewhere
    Call MakeDataDirectory
    WriteRegStr HKCU "${OWN_KEY}" DataDir $DataDir
    DeleteRegValue HKCU "${RUN_KEY}" Divvy
    ${If} $DataDir == $StockDataDir
        !insertmacro KeepStockFromStarting
    ${Else}
        !insertmacro LetStockStart
    ${EndIf}

    SetOutPath "$INSTDIR\bin"
    RMDir /r "$SMPROGRAMS\Divvy"
    CreateDirectory "$SMPROGRAMS\Divvy"
!ifdef HAS_MANAGER
    CreateShortcut "$SMPROGRAMS\Divvy\Divvy.lnk" "$INSTDIR\bin\divvy-manager.exe"
!else
    CreateShortcut "$SMPROGRAMS\Divvy\Start Divvy.lnk" "$INSTDIR\bin\divvy.exe" "--daemon"
!endif
    CreateShortcut "$SMPROGRAMS\Divvy\Divvy's live view.lnk" "$SYSDIR\cmd.exe" \
        "/c divvycmd top || pause" "$INSTDIR\bin\divvycmd.exe"
    ; A shortcut starts in the folder that was last set.
    SetOutPath $DataDir
    CreateShortcut "$SMPROGRAMS\Divvy\Divvy's commands.lnk" "$SYSDIR\cmd.exe" \
        '/k set "PATH=$INSTDIR\bin;%PATH%" && divvycmd --help'
    SetOutPath "$INSTDIR\bin"
    CreateShortcut "$SMPROGRAMS\Divvy\Licences of Divvy's libraries.lnk" "$INSTDIR\licences\README.txt"

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Divvy
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1

    !insertmacro StartWhatRan $INSTDIR
SectionEnd

Section "Start at login" StartAtLogin
    WriteRegStr HKCU "${RUN_KEY}" Divvy '${AT_LOGIN}'
SectionEnd

; An upgrade keeps what the user chose before.
Function .onInit
    Call ReadOptions
    Call ProposeDataDirectory
    ReadRegStr $EarlierPlace HKCU "${UNINSTALL_KEY}" InstallLocation
    ReadRegStr $1 HKCU "${RUN_KEY}" Divvy
    ${If} $EarlierPlace != ""
    ${AndIf} $1 == ""
        !insertmacro UnselectSection ${StartAtLogin}
    ${EndIf}
FunctionEnd

Function .onInstFailed
    Call RemoveUnpacked
    !insertmacro StartWhatRan $EarlierPlace
FunctionEnd

Function un.onInit
    !insertmacro ReadDataDirectories
    StrCpy $DataDir $EarlierDataDir
    !insertmacro EscapeForLabel $DataDir
    StrCpy $EarlierPlace $INSTDIR
FunctionEnd

Function un.onUninstFailed
    !insertmacro StartWhatRan $INSTDIR
FunctionEnd

; The data stays, and so does the key that names it.
Section Uninstall
    !insertmacro NoteWhatRuns
    !insertmacro EndPrograms $INSTDIR
    !insertmacro AwaitReleaseOfFiles $INSTDIR
    !insertmacro ForEachFile RemoveFile
    !insertmacro ForEachFolder RemoveFolder
    RMDir $INSTDIR
    RMDir /r "$SMPROGRAMS\Divvy"
    DeleteRegValue HKCU "${RUN_KEY}" Divvy
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    !insertmacro LetStockStart
SectionEnd
