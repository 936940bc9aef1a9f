; Checking the folder for the programs, and putting them there.

; The programs' folder, or the nearest above it that was there before.
Var FolderThatExists
Var IsEarlierElsewhere

!macro RefuseIfThere name
    ${If} ${FileExists} "$INSTDIR\${name}"
        !insertmacro Refuse ${STATUS_OTHER_FILES} "Divvy would replace $INSTDIR\${name}, which is not \
            its own. Add \Divvy to the folder's name, or choose another."
    ${EndIf}
!macroend

; It leaves nothing behind, as the user may still cancel.
Function RequireProgramFolder
    !insertmacro NearestThatExists $INSTDIR $FolderThatExists
    ClearErrors
    CreateDirectory "$FolderThatExists\${SCRATCH}"
    ${If} ${Errors}
        !insertmacro Refuse ${STATUS_FILE_FAILED} "You may not write to $INSTDIR. Choose another \
            folder, such as $LOCALAPPDATA\Programs\Divvy."
    ${EndIf}
    RMDir "$FolderThatExists\${SCRATCH}"

    ReadRegStr $EarlierPlace HKCU "${UNINSTALL_KEY}" InstallLocation
    ${If} $EarlierPlace != $INSTDIR
    ${AndIfNot} ${FileExists} "$INSTDIR\bin\divvy.exe"
        !insertmacro ForEachFile RefuseIfThere
    ${EndIf}
    ${IfThen} $EarlierPlace == "" ${|} StrCpy $EarlierPlace $INSTDIR ${|}
    !insertmacro ForgetRefusals
FunctionEnd

; Beside the earlier files, which run on meanwhile. In a function, NSIS would not count their size.
!macro Unpack
    RMDir /r "$INSTDIR\${SCRATCH}"
    SetOutPath "$INSTDIR\${SCRATCH}\new"
    File /r "${TREE}/*"
    ClearErrors
    WriteUninstaller "$INSTDIR\${SCRATCH}\new\uninstall.exe"
    ${If} ${Errors}
        !insertmacro Refuse ${STATUS_FILE_FAILED} "The uninstaller could not be written in $INSTDIR."
    ${EndIf}
    SetOutPath $TEMP
    ; Two names may lead to one folder.
    StrCpy $IsEarlierElsewhere yes
    ${IfThen} ${FileExists} "$EarlierPlace\${SCRATCH}" ${|} StrCpy $IsEarlierElsewhere no ${|}
!macroend

!macro MakeFolders name
    CreateDirectory "$INSTDIR\${name}"
    CreateDirectory "$INSTDIR\${SCRATCH}\old\${name}"
!macroend

; Puts the file named in $0 in its place, unless $R1 names one that has failed. $R2 counts them.
Function SwapFile
    ${IfThen} $R1 != "" ${|} Return ${|}
    ClearErrors
    ${If} ${FileExists} "$INSTDIR\$0"
    ${AndIfNot} ${FileExists} "$INSTDIR\$0\*.*"
        Rename "$INSTDIR\$0" "$INSTDIR\${SCRATCH}\old\$0"
    ${EndIf}
    Rename "$INSTDIR\${SCRATCH}\new\$0" "$INSTDIR\$0"
    ${If} ${Errors}
        StrCpy $R1 $0
    ${Else}
        IntOp $R2 $R2 + 1
    ${EndIf}
FunctionEnd

!macro Swap name
    StrCpy $0 "${name}"
    Call SwapFile
!macroend

!macro SwapBack name
    ${IfThen} $R2 > 0 ${|} Delete "$INSTDIR\${name}" ${|}
    IntOp $R2 $R2 - 1
    Rename "$INSTDIR\${SCRATCH}\old\${name}" "$INSTDIR\${name}"
!macroend

; All of them or none.
Function PutFilesInPlace
    StrCpy $R1 ""
    StrCpy $R2 0
    !insertmacro ForEachFolder MakeFolders
    !insertmacro ForEachFile Swap
    ${If} $R1 != ""
        !insertmacro ForEachFile SwapBack
        !insertmacro Refuse ${STATUS_FILE_FAILED} "$INSTDIR\$R1 could not be written."
    ${EndIf}
    RMDir /r "$INSTDIR\${SCRATCH}"
FunctionEnd

; After a failure. The folders go only if they are empty.
Function RemoveUnpacked
    ${IfThen} $FolderThatExists == "" ${|} Return ${|}
    SetOutPath $TEMP
    ${If} ${FileExists} "$INSTDIR\${SCRATCH}\old"
        !insertmacro ForEachFolder RemoveFolder
    ${EndIf}
    RMDir /r "$INSTDIR\${SCRATCH}"
    !insertmacro RemoveEmptyFolders $INSTDIR $FolderThatExists
FunctionEnd

; In place of a move, as the earlier uninstaller knows its own files.
Function RemoveEarlierElsewhere
    ${If} $IsEarlierElsewhere == yes
    ${AndIf} ${FileExists} "$EarlierPlace\uninstall.exe"
        ExecWait '"$EarlierPlace\uninstall.exe" /S _?=$EarlierPlace' $0
        ${If} $0 == 0
            Delete "$EarlierPlace\uninstall.exe"
            RMDir $EarlierPlace
        ${Else}
            MessageBox MB_ICONEXCLAMATION "The earlier programs in $EarlierPlace could not be \
                removed. They are no longer used." /SD IDOK
        ${EndIf}
    ${EndIf}
FunctionEnd
