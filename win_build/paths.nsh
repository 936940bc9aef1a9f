; Paths as people give them.

; Makes it whole, with backslashes and none at its end. BOINC's installer ends its paths with one.
!macro Tidy path
    ${If} ${path} != ""
        System::Call 'kernel32::GetFullPathNameW(w "${path}\.", i ${NSIS_MAX_STRLEN}, w .s, p 0)'
        Pop ${path}
    ${EndIf}
!macroend

; The one name that a file or folder has, by whatever link or short name it is reached.
!macro FinalName path name
    System::Call 'kernel32::CreateFileW(w "${path}", i 0, i 7, p 0, i 3, i 0x2000000, p 0) p .r9'
    System::Call 'kernel32::GetFinalPathNameByHandleW(p r9, w .s, i ${NSIS_MAX_STRLEN}, i 2)'
    Pop ${name}
    System::Call 'kernel32::CloseHandle(p r9)'
!macroend

; If both lead to one folder, the first becomes the second, so that they compare as equal.
!macro Unify path known
    !insertmacro FinalName "${path}" $0
    !insertmacro FinalName "${known}" $1
    ${If} $0 != ""
    ${AndIf} $0 == $1
        StrCpy ${path} ${known}
    ${EndIf}
!macroend

; NSIS reads the field again after any check, and drops forward slashes, so the field is corrected.
Function RequireTypedFolder
    FindWindow $0 "#32770" "" $HWNDPARENT
    GetDlgItem $0 $0 1019
    System::Call 'user32::GetWindowTextW(p r0, w .r1, i ${NSIS_MAX_STRLEN})'
    ${WordReplace} $1 "/" "\" "+" $1
    ${WordReplace} $1 '"' "" "+" $1
    SendMessage $0 ${WM_SETTEXT} 0 "STR:$1"
    GetInstDirError $0
    ${If} $0 = 1
        !insertmacro Refuse ${STATUS_FILE_FAILED} "Give a folder's whole path, beginning with a \
            drive that this computer has."
    ${ElseIf} $0 = 2
        !insertmacro Refuse ${STATUS_FILE_FAILED} "The disk of $1 is too full."
    ${EndIf}
FunctionEnd

; The path itself, or the nearest above it that is there.
!macro NearestThatExists path result
    StrCpy ${result} ${path}
    ${DoUntil} ${FileExists} "${result}\*.*"
        ${GetParent} ${result} $0
        ${IfThen} $0 == "" ${|} ${ExitDo} ${|}
        ${IfThen} ${FileExists} ${result} ${|} ${ExitDo} ${|}
        StrCpy ${result} $0
    ${Loop}
!macroend

; From the folder upwards, but not the one that is kept.
!macro RemoveEmptyFolders folder kept
    StrCpy $0 ${folder}
    ${DoUntil} $0 == ${kept}
        RMDir $0
        ${GetParent} $0 $0
    ${LoopUntil} $0 == ""
!macroend
