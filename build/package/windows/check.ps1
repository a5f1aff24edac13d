# Checks on a throwaway Windows what Wine can't: that the installed window opens.
$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true
$env:PADDOCK_OFFLINE = "1"
$folder = "$env:LOCALAPPDATA\Programs\Paddock"

function Invoke-Silently($program) {
    $status = (Start-Process $program /S -Wait -PassThru).ExitCode
    if ($status -ne 0) { throw "$program ended with $status." }
}

Invoke-Silently (Get-Item build/dist/*-setup.exe).FullName
& "$folder\paddock.exe" doctor paddock transform bash

$window = Start-Process "$folder\paddock-desktop.exe" -PassThru
$null = $window.Handle # Keeps the exit code.
foreach ($second in 1..60) {
    Start-Sleep 1
    $window.Refresh()
    $view = Get-CimInstance Win32_Process -Filter "ParentProcessId = $($window.Id) AND Name = 'msedgewebview2.exe'"
    if ($view -and $window.MainWindowTitle -eq 'Paddock') { break }
}
if (-not ($view -and $window.CloseMainWindow() -and $window.WaitForExit(30000) -and $window.ExitCode -eq 0)) {
    Get-Content "$env:LOCALAPPDATA\Paddock\logs\paddock.log"
    throw 'The window did not open and close.'
}

Invoke-Silently "$folder\uninstall-paddock.exe"
if (Test-Path "$folder\paddock.exe") { throw 'The uninstaller left the command.' }
