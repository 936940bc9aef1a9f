; How the installer says that it cannot go on, and what a silent one then ends with.

!define STATUS_FILE_FAILED 2
!define STATUS_CANNOT_WRITE 3
!define STATUS_STOCK_SERVICE 4
!define STATUS_STOCK_RUNS 5
!define STATUS_DIVVY_RUNS 6
!define STATUS_OTHER_FILES 7
!define STATUS_BAD_OPTION 8

; On a page, this lets the user choose again. Otherwise it ends the installation.
!macro Refuse status text
    MessageBox MB_ICONEXCLAMATION "${text}" /SD IDOK
    SetErrorLevel ${status}
    Abort
!macroend

; With 0 in its place, a later failure would end with 0 too.
!macro ForgetRefusals
    SetErrorLevel -1
!macroend

; Comes back only if the user wants another try.
!macro OfferRetry status text
    ${IfNot} ${Cmd} `MessageBox MB_ICONEXCLAMATION|MB_RETRYCANCEL "${text}" /SD IDCANCEL IDRETRY`
        SetErrorLevel ${status}
        Abort
    ${EndIf}
!macroend
