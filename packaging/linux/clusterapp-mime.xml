<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-clusterapp">
    <comment>clusterapp project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="clusterapp"/>
    <glob pattern="*.clusterapp"/>
  </mime-type>
</mime-info>
