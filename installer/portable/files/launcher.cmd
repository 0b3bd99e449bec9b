@echo off
setlocal
title Holdout Lab
if exist "%~dp0program\python.exe" goto run
echo Unzip the whole folder first: right-click the zip file and choose "Extract All".
pause
exit /b 1

:run
set "PATH=%~dp0program;%~dp0program\Library\bin;%PATH%"
"%~dp0program\python.exe" -I -X utf8 -m lab.cli.portable %*
if not errorlevel 1 exit /b 0
pause
exit /b 1
