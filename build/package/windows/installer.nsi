; The per-user installer. package.sh defines the names in capitals that are not
; defined here. docs/install.md has its options and exit codes.

Target amd64-unicode
!ifdef UNCOMPRESSED
  SetCompress off
!else
  SetCompressor /SOLID lzma
  ; The programs for x86-64 are much alike, so each further one costs little in a window this wide.
  SetCompressorDictSize 128
!endif
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WinMessages.nsh
!include WinVer.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Paddock"
!define WEBVIEW2_CLIENT "Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"
!define NOTIFIER "Software\Classes\AppUserModelId\paddock-desktop.exe"
!define EXIT_IN_USE 3
!define EXIT_INCOMPLETE 4

Name Paddock
BrandingText "Paddock ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Paddock"
!finalize '"${SIGN}" "%1"' = 0
!uninstfinalize '"${SIGN}" "%1"' = 0

VIProductVersion "${NUMBERS}"
VIAddVersionKey CompanyName "The Paddock Authors"
VIAddVersionKey FileDescription "Paddock installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "The Paddock Authors, under the MIT licence"
VIAddVersionKey ProductName Paddock
VIAddVersionKey ProductVersion "${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PANEL}"
!define MUI_PAGE_CUSTOMFUNCTION_PRE SkipIfUpgrading
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "Paddock is installed"
!define MUI_FINISHPAGE_TEXT "It is in the Start menu. In a new terminal, the command is $\"paddock$\"."
!define MUI_FINISHPAGE_RUN "$INSTDIR\paddock-desktop.exe"
!define MUI_FINISHPAGE_RUN_TEXT "Open Paddock"
!insertmacro MUI_PAGE_FINISH
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_COMPONENTSPAGE_TEXT_TOP "Your history, saved things and keys are kept unless you tick their box. Your agents' own files are never touched."
!insertmacro MUI_UNPAGE_COMPONENTS
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var Upgrading

; A program that is running can't be replaced or deleted, so nothing starts until it has ended.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${program} is in use. Quit Paddock's window and its commands, stop its live runs (paddock ps lists them), then try again." /SD IDCANCEL IDRETRY`
      SetErrorLevel ${EXIT_IN_USE}
      Quit
    ${EndIf}
  ${Loop}
!macroend

; Step leaves the status in $0. The steps are in app/internal/installer.
!macro Step name
  nsExec::ExecToLog '"$INSTDIR\paddock.exe" installer-step ${name}'
  Pop $0
!macroend

!macro Warn text
  MessageBox MB_OK|MB_ICONEXCLAMATION "${text}" /SD IDOK
  SetErrorLevel ${EXIT_INCOMPLETE}
!macroend

!macro AnnouncePath
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    MessageBox MB_OK|MB_ICONSTOP "Paddock needs Windows 10 or later." /SD IDOK
    Abort
  ${EndIf}
  ReadRegStr $0 HKCU "${ENTRY}" InstallLocation
  ${If} $0 != ""
  ${AndIf} ${FileExists} "$0\paddock.exe"
    StrCpy $INSTDIR $0
    StrCpy $Upgrading 1
  ${EndIf}
FunctionEnd

Function SkipIfUpgrading
  ${If} $Upgrading == 1
    Abort
  ${EndIf}
FunctionEnd

Section Programs
  !insertmacro WaitUntilClosed paddock-desktop.exe
  !insertmacro WaitUntilClosed paddock.exe
  SetOutPath $INSTDIR
  File "${FILES}\paddock.exe" "${FILES}\paddock-desktop.exe" "${FILES}\LICENSE.txt" "${FILES}\NOTICES.txt"
  File "${FILES}\paddock-linux-amd64" "${FILES}\paddock-linux-arm64"
  WriteUninstaller "$INSTDIR\uninstall-paddock.exe"
  SetOutPath $PROFILE ; The shortcut's working folder.
  CreateShortcut "$SMPROGRAMS\Paddock.lnk" "$INSTDIR\paddock-desktop.exe"

  WriteRegStr HKCU "${ENTRY}" DisplayName Paddock
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\paddock-desktop.exe"
  WriteRegStr HKCU "${ENTRY}" Publisher "The Paddock Authors"
  WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall-paddock.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall-paddock.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize $0
SectionEnd

Section PATH
  !insertmacro Step add-to-path
  ${If} $0 == 0
    WriteRegDWORD HKCU "${ENTRY}" AddedToPath 1
    !insertmacro AnnouncePath
  ${ElseIf} $0 != 3 ; It was there already.
    !insertmacro Warn "Paddock could not add its folder to your PATH: $INSTDIR"
  ${EndIf}
SectionEnd

; FindWebView2 leaves its version in $0, or nothing.
Function FindWebView2
  ReadRegStr $0 HKLM "Software\WOW6432Node\${WEBVIEW2_CLIENT}" pv
  ${If} $0 == ""
  ${OrIf} $0 == "0.0.0.0"
    ReadRegStr $0 HKCU "Software\${WEBVIEW2_CLIENT}" pv
  ${EndIf}
  ${If} $0 == "0.0.0.0"
    StrCpy $0 ""
  ${EndIf}
FunctionEnd

Section WebView2
  Call FindWebView2
  ${If} $0 == ""
    DetailPrint "Downloading Microsoft's WebView2, which draws the window"
    InitPluginsDir
    File "/oname=$PLUGINSDIR\MicrosoftEdgeWebview2Setup.exe" "${WEBVIEW2}"
    ExecWait '"$PLUGINSDIR\MicrosoftEdgeWebview2Setup.exe" /silent /install'
    Call FindWebView2
  ${EndIf}
  ${If} $0 == ""
    !insertmacro Warn "Microsoft's WebView2 could not be installed. The command works without it, and the window will offer to download it."
  ${EndIf}
SectionEnd

Section "un.Paddock"
  SectionIn RO
  !insertmacro WaitUntilClosed paddock-desktop.exe
  !insertmacro WaitUntilClosed paddock.exe
SectionEnd

Section /o "un.Delete my data and keys too" Purge
  !insertmacro Step delete-keys
  ${If} $0 != 0
    !insertmacro Warn "Some keys were not deleted. In the Credential Manager, their names start with $\"paddock:$\"."
  ${EndIf}
  !insertmacro Step delete-data
  ${If} $0 != 0
    !insertmacro Warn "Some files in $LOCALAPPDATA\Paddock could not be deleted."
  ${EndIf}
SectionEnd

; Files go by name, since the folder may hold others.
Section "-un.Programs"
  ReadRegDWORD $0 HKCU "${ENTRY}" AddedToPath
  ${If} $0 == 1
    !insertmacro Step remove-from-path
    !insertmacro AnnouncePath
  ${EndIf}
  Delete "$SMPROGRAMS\Paddock.lnk"
  Delete "$INSTDIR\paddock-desktop.exe"
  Delete "$INSTDIR\paddock-linux-amd64"
  Delete "$INSTDIR\paddock-linux-arm64"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\NOTICES.txt"
  Delete "$INSTDIR\paddock.exe"
  Delete "$INSTDIR\uninstall-paddock.exe"
  RMDir $INSTDIR

  ; The window registers these for its notifications.
  ReadRegStr $0 HKCU "${NOTIFIER}" CustomActivator
  ${If} $0 != ""
    DeleteRegKey HKCU "Software\Classes\CLSID\$0"
  ${EndIf}
  DeleteRegKey HKCU "${NOTIFIER}"
  DeleteRegKey HKCU "${ENTRY}"
SectionEnd

Function un.onInit
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /PURGE $1
  ${IfNot} ${Errors}
    !insertmacro SelectSection ${Purge}
  ${EndIf}
FunctionEnd
