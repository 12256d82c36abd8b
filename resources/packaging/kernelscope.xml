<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kernelscope-graph+json">
    <comment>Kernelscope graph</comment>
    <sub-class-of type="application/json"/>
    <icon name="kernelscope"/>
    <glob pattern="*.graph.json" weight="60"/>
    <magic priority="60">
      <match type="string" offset="0:256" value="&quot;kernelscope_graph&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-mindir">
    <comment>MindSpore MindIR model</comment>
    <glob pattern="*.mindir"/>
  </mime-type>
</mime-info>
