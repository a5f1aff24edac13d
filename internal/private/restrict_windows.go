package private

import "golang.org/x/sys/windows"

// Restrict gives a file, or a folder with what is later put in it, the access list of a user's
// profile: the user, the system and administrators. It does nothing where the file system has
// no permissions, or the file is another user's.
func Restrict(path string) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return
	}
	descriptor, err := windows.SecurityDescriptorFromString(
		"D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)")
	if err != nil {
		return
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return
	}
	const withoutInherited = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	_ = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, withoutInherited, nil, nil, list, nil)
}
