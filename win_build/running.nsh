; Ending Divvy's programs before their files are replaced or removed, and starting them again.

Var ClientRan
Var ManagerRan

; The file of a program that runs cannot be opened for writing, and nor can a client's lock. Sets $0
; to "yes" or "no".
!macro IsInUse path
    StrCpy $0 no
    ${If} ${FileExists} "${path}"
        ClearErrors
        FileOpen $1 "${path}" a
        ${IfThen} ${Errors} ${|} StrCpy $0 yes ${|}
        FileClose $1
    ${EndIf}
!macroend

; BOINC's client holds this mutex, and so does Divvy's in BOINC's data directory.
!macro IsStockMutexHeld
    System::Call 'kernel32::OpenMutexW(i 0x100000, i 0, w "Global\BoincSingleInstance") p .r1'
    StrCpy $0 no
    ${If} $1 P<> 0
        System::Call 'kernel32::CloseHandle(p r1)'
        StrCpy $0 yes
    ${EndIf}
!macroend

!macro RefuseIfInUse path text
    ${Do}
        !insertmacro IsInUse "${path}"
        ${IfThen} $0 == no ${|} ${ExitDo} ${|}
        !insertmacro OfferRetry ${STATUS_DIVVY_RUNS} "${text}"
    ${Loop}
!macroend

; By id, as a copy in another folder has the same name.
!macro EndProcessesOf path force
    !define ROOM 65536
    !insertmacro FinalName "${path}" $3
    System::Alloc ${ROOM}
    Pop $4
    System::Call 'kernel32::K32EnumProcesses(p r4, i ${ROOM}, *i .r5)'
    !undef ROOM
    ${DoWhile} $5 > 0
        IntOp $5 $5 - 4
        IntPtrOp $6 $4 + $5
        System::Call '*$6(i .r6)'
        System::Call 'kernel32::OpenProcess(i 0x1000, i 0, i r6) p .r7'
        System::Call 'kernel32::QueryFullProcessImageNameW(p r7, i 0, w .r8, *i ${NSIS_MAX_STRLEN})'
        System::Call 'kernel32::CloseHandle(p r7)'
        !insertmacro FinalName $8 $8
        ${If} $8 != ""
        ${AndIf} $8 == $3
            nsExec::Exec '"$SYSDIR\taskkill.exe" ${force} /pid $6'
            Pop $1
        ${EndIf}
    ${Loop}
    System::Free $4
!macroend

; Without /f, the client ends as it does at a logoff, and its tasks have a while to checkpoint. It
; is asked only once, as a second request would kill them.
!macro EndProgram folder program force
    !insertmacro IsInUse "${folder}\bin\${program}"
    ${If} $0 == yes
        DetailPrint "Ending ${program}"
        !insertmacro EndProcessesOf "${folder}\bin\${program}" "${force}"
        ${For} $2 1 150
            !insertmacro IsInUse "${folder}\bin\${program}"
            ${IfThen} $0 == no ${|} ${ExitFor} ${|}
            Sleep 500
        ${Next}
    ${EndIf}
    !insertmacro RefuseIfInUse "${folder}\bin\${program}" \
        "${program} is still running. End it, and try again."
!macroend

; A game is the user's to end. Asked politely, the manager would only close its window and stay in
; the tray.
!macro EndPrograms folder
    !define GAME_RUNS "A program that divvy-run has started is running. End it, and try again."
    !insertmacro RefuseIfInUse "${folder}\bin\divvy-run.exe" "${GAME_RUNS}"
    !insertmacro RefuseIfInUse "${folder}\lib\divvy\divvy_frames.dll" "${GAME_RUNS}"
    !undef GAME_RUNS
    !insertmacro EndProgram "${folder}" divvy-manager.exe /f
    !insertmacro EndProgram "${folder}" divvycmd.exe /f
    !insertmacro EndProgram "${folder}" divvy.exe ""
!macroend

; The demo is divvy.exe too, so the client is told by its hold on the data directory.
!macro NoteWhatRuns
    !insertmacro IsInUse "$EarlierPlace\bin\divvy-manager.exe"
    StrCpy $ManagerRan $0
    !insertmacro IsInUse "$EarlierPlace\bin\divvy.exe"
    ${If} $0 == yes
        ${If} $EarlierDataDir == $StockDataDir
            !insertmacro IsStockMutexHeld
        ${Else}
            !insertmacro IsInUse "$EarlierDataDir\lockfile"
        ${EndIf}
    ${EndIf}
    StrCpy $ClientRan $0
!macroend

; At login the manager starts the client, and sits in the tray.
!macro StartWhatRan folder
    !insertmacro IsInUse "${folder}\bin\divvy.exe"
    ${IfThen} $0 == yes ${|} StrCpy $ClientRan no ${|}
    !insertmacro IsInUse "${folder}\bin\divvy-manager.exe"
    ${If} $ManagerRan == yes
    ${AndIf} $0 == no
    ${AndIf} ${FileExists} "${folder}\bin\divvy-manager.exe"
        StrCpy $1 ""
        ${IfThen} $ClientRan == yes ${|} StrCpy $1 "--autostart" ${|}
        Exec '"${folder}\bin\divvy-manager.exe" $1'
    ${ElseIf} $ClientRan == yes
        ExecShell open "${folder}\bin\divvy.exe" "--daemon" SW_HIDE
    ${EndIf}
!macroend
