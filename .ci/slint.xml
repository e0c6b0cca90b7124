<?xml version="1.0" encoding="utf-8"?>
<!-- The rules on variables, arguments and files are left out: Xcos hands those to our functions from outside, which
     slint cannot see. So are the rules on layout. -->
<configuration>
    <Redefinition enable="true" id="1"/>
    <McCabe enable="true" max="30" id="2"/>
    <Printf enable="true" id="3"/>
    <NaN enable="true" id="4"/>
    <EqEq enable="true" id="5"/>
    <UselessOp enable="true" id="6"/>
    <UnreachableCode enable="true" id="7"/>
    <Deprecated enable="true" id="8"/>
    <Select enable="true" default="true" homogeneity="false" empty="true" oneCase="true" id="9"/>
    <ImplicitList enable="true" id="10"/>
    <NotNot enable="true" id="11"/>
    <Todo enable="true" id="12"/>
</configuration>
