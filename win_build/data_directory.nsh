; Choosing and checking the data directory, and taking over BOINC's.

!define STOCK_KEY "Software\Space Sciences Laboratory, U.C. Berkeley\BOINC Setup"
!define STOCK_MANAGER_KEY "Software\Space Sciences Laboratory, U.C. Berkeley\BOINC Manager"
!define STOCK_SERVICE_KEY "System\CurrentControlSet\Services\BOINC"
!define SERVICE_DISABLED 4

!macro EscapeForLabel text
    ${WordReplace} ${text} "&" "&&" "+" ${text}
!macroend

!macro ReadDataDirectories
    ReadRegStr $StockDataDir HKLM "${STOCK_KEY}" DATADIR
    ExpandEnvStrings $StockDataDir $StockDataDir
    !insertmacro Tidy $StockDataDir
    ReadRegStr $EarlierDataDir HKCU "${OWN_KEY}" DataDir
    !insertmacro Unify $EarlierDataDir $StockDataDir
!macroend

; The usual one is in ProgramData, as BOINC's is, since a path there holds no user's name.
Function ProposeDataDirectory
    !insertmacro ReadDataDirectories
    ${If} $StockDataDir == ""
        StrCpy $WordsOnStock "It is best on a disk with several gigabytes free."
    ${Else}
        StrCpy $WordsOnStock "BOINC's own is $StockDataDir. If you choose that, Divvy takes over \
            its projects and tasks, and BOINC no longer starts when you log in. Uninstalling Divvy \
            gives them back to BOINC."
        !insertmacro EscapeForLabel $WordsOnStock
    ${EndIf}

    ${IfThen} $DataDir == "" ${|} StrCpy $DataDir $EarlierDataDir ${|}
    ${IfThen} $DataDir == "" ${|} StrCpy $DataDir $StockDataDir ${|}
    ${If} $DataDir == ""
        SetShellVarContext all
        StrCpy $DataDir "$APPDATA\Divvy"
        SetShellVarContext current
    ${EndIf}
FunctionEnd

; Any user may add files to a usual folder in ProgramData, and so could add an app for this one to
; run. A new data directory is for this user, the system and administrators alone.
Function MakeDataDirectory
    ${IfThen} ${FileExists} "$DataDir\*.*" ${|} Return ${|}
    ${GetParent} $DataDir $0
    CreateDirectory $0
    System::Call 'advapi32::OpenProcessToken(p -1, i 8, *p .r1)'
    System::Alloc 256
    Pop $2
    System::Call 'advapi32::GetTokenInformation(p r1, i 1, p r2, i 256, *i .r3)'
    System::Call '*$2(p .r3)'
    System::Call 'advapi32::ConvertSidToStringSidW(p r3, *w .r4)'
    System::Call 'kernel32::CloseHandle(p r1)'
    StrCpy $4 "D:P(A;OICI;FA;;;$4)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"
    System::Call 'advapi32::ConvertStringSecurityDescriptorToSecurityDescriptorW(w r4, i 1, *p .r5, p 0) i .r6'
    ${If} $6 <> 0
        ; SECURITY_ATTRIBUTES, with its padding.
        System::Call '*$2(i 24, i 0, p r5, i 0)'
        System::Call 'kernel32::CreateDirectoryW(w "$DataDir", p r2)'
    ${EndIf}
    System::Free $2
FunctionEnd

; The service is the whole computer's, and only an administrator can switch it off.
Function RequireNoStock
    ReadRegDWORD $0 HKLM "${STOCK_SERVICE_KEY}" Start
    ${If} $0 != ""
    ${AndIf} $0 <> ${SERVICE_DISABLED}
        !insertmacro Refuse ${STATUS_STOCK_SERVICE} "BOINC runs as a service on this computer, and \
            would keep Divvy out of its directory. To switch it off, run these in a Command Prompt \
            as administrator, and then go on here:$\n$\nsc stop BOINC$\nsc config BOINC \
            start= disabled"
    ${EndIf}

    ; A Divvy that runs in that directory holds BOINC's mutex itself.
    !insertmacro NoteWhatRuns
    ${If} $ClientRan == yes
    ${AndIf} $EarlierDataDir == $StockDataDir
        Return
    ${EndIf}
    !insertmacro IsStockMutexHeld
    ${If} $0 == yes
        !insertmacro Refuse ${STATUS_STOCK_RUNS} "BOINC is running. In its manager, choose File and \
            Exit BOINC, let it stop its tasks, and then go on here."
    ${EndIf}
FunctionEnd

; The client empties the folders in "slots", and the sandbox changes the permissions of all there is.
Function RequireNoOtherFiles
    ${DirState} $DataDir $0
    ${If} $0 = 1
    ${AndIf} $DataDir != $EarlierDataDir
    ${AndIf} $DataDir != $StockDataDir
    ${AndIfNot} ${FileExists} "$DataDir\client_state.xml"
    ${AndIfNot} ${FileExists} "$DataDir\cc_config.xml"
    ${AndIfNot} ${FileExists} "$DataDir\gui_rpc_auth.cfg"
    ${AndIfNot} ${FileExists} "$DataDir\global_prefs_override.xml"
    ${AndIfNot} ${FileExists} "$DataDir\acct_mgr_url.xml"
    ${AndIfNot} ${FileExists} "$DataDir\account_*.xml"
        !insertmacro Refuse ${STATUS_OTHER_FILES} "$DataDir has other files in it, and Divvy needs a \
            folder to itself. Add \Divvy to the name, or choose another."
    ${EndIf}
FunctionEnd

; It leaves nothing behind, as the user may still cancel.
Function RequireDataDirectory
    !insertmacro Tidy $DataDir
    !insertmacro Unify $DataDir $StockDataDir
    ${IfThen} $DataDir == $StockDataDir ${|} Call RequireNoStock ${|}
    Call RequireNoOtherFiles
    !insertmacro NearestThatExists $DataDir $R0
    Call MakeDataDirectory

    ClearErrors
    FileOpen $0 "$DataDir\${SCRATCH}" w
    FileClose $0
    Delete "$DataDir\${SCRATCH}"
    ; A user who may add files may still be unable to change another user's.
    ${If} ${FileExists} "$DataDir\client_state.xml"
        FileOpen $0 "$DataDir\client_state.xml" a
        FileClose $0
    ${EndIf}
    StrCpy $R1 yes
    ${IfThen} ${Errors} ${|} StrCpy $R1 no ${|}
    !insertmacro RemoveEmptyFolders $DataDir $R0
    ${If} $R1 == no
        !insertmacro Refuse ${STATUS_CANNOT_WRITE} "You may not write to $DataDir. Choose another \
            data directory, or have an administrator give you full control of this one."
    ${EndIf}
    !insertmacro ForgetRefusals
FunctionEnd

; This is the setting behind "Run Manager at login" in BOINC's own options. It is each user's own.
!macro KeepStockFromStarting
    ReadRegDWORD $0 HKCU "${STOCK_MANAGER_KEY}" DisableAutoStart
    ${If} $0 = 0
        WriteRegDWORD HKCU "${STOCK_MANAGER_KEY}" DisableAutoStart 1
        WriteRegDWORD HKCU "${OWN_KEY}" KeepsBoincFromStarting 1
    ${EndIf}
!macroend

!macro LetStockStart
    ReadRegDWORD $0 HKCU "${OWN_KEY}" KeepsBoincFromStarting
    ${If} $0 = 1
        WriteRegDWORD HKCU "${STOCK_MANAGER_KEY}" DisableAutoStart 0
        DeleteRegValue HKCU "${OWN_KEY}" KeepsBoincFromStarting
    ${EndIf}
!macroend
