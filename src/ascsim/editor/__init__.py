"""`ascsim init`: what makes a folder ready for an editor, a debugger and CI."""
