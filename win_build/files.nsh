; The files that Divvy installs. Their folder may be shared with other programs, so they go by name.

!macro ForEachFile action
    !define EACH ${action}
    !include "${TREE}-files.nsh"
    !insertmacro ${EACH} uninstall.exe
    !undef EACH
!macroend

; The deepest come first.
!macro ForEachFolder action
    !define EACH ${action}
    !include "${TREE}-folders.nsh"
    !undef EACH
!macroend

!macro RemoveFile name
    Delete "$INSTDIR\${name}"
!macroend

!macro RemoveFolder name
    RMDir "$INSTDIR\${name}"
!macroend

; $3 has the folder, and $2 the half seconds that are left for all its files together.
!macro AwaitRelease name
    ${Do}
        ; For writing and deleting. Error 32 is a sharing violation.
        System::Call 'kernel32::CreateFileW(w "$3\${name}", i 0x40010000, i 1, p 0, i 3, i 0, p 0) p .r0 ?e'
        Pop $1
        ${If} $0 P<> -1
            System::Call 'kernel32::CloseHandle(p r0)'
            ${ExitDo}
        ${EndIf}
        ${IfThen} $1 <> 32 ${|} ${ExitDo} ${|}
        DetailPrint "Waiting for another program to close $3\${name}"
        IntOp $2 $2 - 1
        ${If} $2 < 0
            !insertmacro OfferRetry ${STATUS_FILE_FAILED} "Another program has $3\${name} open."
        ${EndIf}
        Sleep 500
    ${Loop}
!macroend

; A virus scanner may have one open. The uninstaller is left out, as it may be what runs.
!macro AwaitReleaseOfFiles folder
    StrCpy $2 20
    StrCpy $3 "${folder}"
    !define EACH AwaitRelease
    !include "${TREE}-files.nsh"
    !undef EACH
!macroend
