; The folder for the programs. An earlier installation stays whole until the new one can be written.

Var IsEarlierElsewhere

; Two names may lead to one folder, which the trial file shows.
Function RequireProgramFolder
    StrCpy $1 no
    ${IfThen} ${FileExists} "$INSTDIR\*.*" ${|} StrCpy $1 yes ${|}
    CreateDirectory $INSTDIR
    ClearErrors
    FileOpen $0 "$INSTDIR\${TRIAL_FILE}" w
    FileClose $0
    ${If} ${Errors}
        !insertmacro Refuse ${STATUS_FILE_FAILED} "You may not write to $INSTDIR. Choose another \
            folder, such as $LOCALAPPDATA\Programs\Divvy."
    ${EndIf}
    StrCpy $IsEarlierElsewhere yes
    ${IfThen} ${FileExists} "$EarlierPlace\${TRIAL_FILE}" ${|} StrCpy $IsEarlierElsewhere no ${|}
    Delete "$INSTDIR\${TRIAL_FILE}"
    ${IfThen} $1 == no ${|} RMDir $INSTDIR ${|}
    !insertmacro ForgetRefusals
FunctionEnd

; $2 has the half seconds that are left for all files together.
!macro AwaitRelease path
    ${Do}
        ; For writing and deleting. Error 32 is a sharing violation.
        System::Call 'kernel32::CreateFileW(w "${path}", i 0x40010000, i 1, p 0, i 3, i 0, p 0) p .r0 ?e'
        Pop $1
        ${If} $0 P<> -1
            System::Call 'kernel32::CloseHandle(p r0)'
            ${ExitDo}
        ${EndIf}
        ${IfThen} $1 <> 32 ${|} ${ExitDo} ${|}
        IntOp $2 $2 - 1
        ${If} $2 < 0
            !insertmacro OfferRetry ${STATUS_FILE_FAILED} "Another program has ${path} open."
        ${EndIf}
        Sleep 500
    ${Loop}
!macroend

; A virus scanner may have one open.
!macro AwaitReleaseOfFiles
    StrCpy $2 20
    !include "${TREE}-await.nsh"
!macroend

; In place of a move, as the earlier uninstaller knows its own files.
Function RemoveEarlierElsewhere
    ${If} $IsEarlierElsewhere == yes
    ${AndIf} ${FileExists} "$EarlierPlace\uninstall.exe"
        ExecWait '"$EarlierPlace\uninstall.exe" /S _?=$EarlierPlace'
        Delete "$EarlierPlace\uninstall.exe"
        RMDir $EarlierPlace
    ${EndIf}
FunctionEnd
