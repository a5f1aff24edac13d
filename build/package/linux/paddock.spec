# The programs are built and stripped already.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
%global _buildhost localhost
%global _binary_payload w6.xzdio

Name: paddock
Version: @VERSION@
Release: 1
Summary: Run, check and remember your coding agents
License: MIT
Requires: ca-certificates
Recommends: xdg-utils
Recommends: /usr/bin/git
Recommends: /usr/bin/ssh
Suggests: gnome-keyring

%description
Paddock finds the AI coding agents on your computer, says what is broken and
how to fix it, and runs them behind one window and one command.

%install
cp -a %{tree}/usr %{buildroot}

%files
/usr/bin/*
/usr/lib/paddock
/usr/share/applications/*
/usr/share/bash-completion/completions/*
/usr/share/fish/vendor_completions.d/*
/usr/share/icons/hicolor/*/apps/*
/usr/share/man/man1/*
/usr/share/metainfo/*
/usr/share/zsh/site-functions/*
%dir /usr/share/doc/paddock
%doc /usr/share/doc/paddock/CHANGELOG.md
%license /usr/share/doc/paddock/LICENSE
%license /usr/share/doc/paddock/NOTICES.txt
