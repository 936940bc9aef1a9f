; The options /DATA=FOLDER and /D=FOLDER.

; NSIS would pass over a /D that has quotes or names no drive, and would end /DATA at a slash.
Function ReadOptions
    System::Call 'kernel32::GetCommandLineW() w .r0'
    ${WordFind} $0 "/D=" "E+1}" $1
    ${IfNot} ${Errors}
        ${WordFind} $0 "/D=" "+1{" $0
        ${WordReplace} $1 '"' "" "+" $1
        ${WordFind} $1 " /" "E+1}" $2
        ${IfNot} ${Errors}
            !insertmacro Refuse ${STATUS_BAD_OPTION} "/D=FOLDER must be the last option."
        ${EndIf}
        !insertmacro Tidy $1
        ${IfThen} $1 != "" ${|} StrCpy $INSTDIR $1 ${|}
    ${EndIf}

    System::Call 'shell32::CommandLineToArgvW(w r0, *i .r1) p .r2'
    ${For} $3 2 $1
        IntPtrOp $2 $2 + ${NSIS_PTR_SIZE}
        System::Call '*$2(w .r4)'
        StrCpy $5 $4 6
        ${If} $5 == "/DATA="
            StrCpy $DataDir $4 "" 6
        ${ElseIf} $4 == "/S"
            ; NSIS itself knows only the capital.
            SetSilent silent
        ${ElseIf} $4 != ""
        ${AndIf} $4 != "/NCRC"
            !insertmacro Refuse ${STATUS_BAD_OPTION} "$4 is not an option. The options are /S, \
                /DATA=FOLDER and /D=FOLDER. Put a folder that has spaces in quotes."
        ${EndIf}
    ${Next}
    ; After a backslash, a closing quote is taken as part of the value, and so is all that follows.
    ${WordFind} $DataDir '"' "+1{" $DataDir
FunctionEnd
