# What each family of the NVML API means. README.md describes the keys.
families:
  nvml:
    nvmlComputeInstanceDestroy: {effect: act}
    nvmlComputeInstanceGetInfo: {effect: query, pointers: {info: out}}
    nvmlDeviceClearAccountingPids: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceClearCpuAffinity: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceClearEccErrorCounts: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceClearFieldValues: {effect: act, pointers: {values: out}, values: {device: [0, 1]}}
    nvmlDeviceCreateGpuInstance: {effect: act, pointers: {gpuInstance: out}, values: {device: [0, 1]}}
    nvmlDeviceCreateGpuInstanceWithPlacement: {effect: act, pointers: {placement: in, gpuInstance: out}, values: {device: [0, 1]}}
    nvmlDeviceDiscoverGpus: {effect: act, pointers: {pciInfo: out}}
    nvmlDeviceFreezeNvLinkUtilizationCounter: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceGetAPIRestriction: {effect: query, pointers: {isRestricted: out}, values: {device: [0, 1]}}
    nvmlDeviceGetAccountingBufferSize: {effect: query, pointers: {bufferSize: out}, values: {device: [0, 1]}}
    nvmlDeviceGetAccountingMode: {effect: query, pointers: {mode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetAccountingPids: {effect: query, pointers: {count: out, pids: out}, values: {device: [0, 1]}}
    nvmlDeviceGetAccountingStats: {effect: query, pointers: {stats: out}, values: {device: [0, 1]}}
    nvmlDeviceGetActiveVgpus: {effect: query, pointers: {vgpuCount: out, vgpuInstances: out}, values: {device: [0, 1]}}
    nvmlDeviceGetAdaptiveClockInfoStatus: {effect: query, pointers: {adaptiveClockStatus: out}, values: {device: [0, 1]}}
    nvmlDeviceGetAddressingMode: {effect: query, pointers: {mode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetApplicationsClock: {effect: query, pointers: {clockMHz: out}, values: {device: [0, 1]}}
    nvmlDeviceGetArchitecture: {effect: query, pointers: {arch: out}, values: {device: [0, 1]}}
    nvmlDeviceGetAttributes: {effect: query, pointers: {attributes: out}, values: {device: [0, 1]}}
    nvmlDeviceGetAutoBoostedClocksEnabled: {effect: query, pointers: {isEnabled: out, defaultIsEnabled: out}, values: {device: [0, 1]}}
    nvmlDeviceGetBAR1MemoryInfo: {effect: query, pointers: {bar1Memory: out}, values: {device: [0, 1]}}
    nvmlDeviceGetBoardId: {effect: query, pointers: {boardId: out}, values: {device: [0, 1]}}
    nvmlDeviceGetBoardPartNumber: {effect: query, pointers: {partNumber: out}, values: {device: [0, 1]}}
    nvmlDeviceGetBrand: {effect: query, pointers: {type: out}, values: {device: [0, 1]}}
    nvmlDeviceGetBridgeChipInfo: {effect: query, pointers: {bridgeHierarchy: out}, values: {device: [0, 1]}}
    nvmlDeviceGetBusType: {effect: query, pointers: {type: out}, values: {device: [0, 1]}}
    nvmlDeviceGetC2cModeInfoV: {effect: query, pointers: {c2cModeInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCapabilities: {effect: query, pointers: {caps: out}, values: {device: [0, 1]}}
    nvmlDeviceGetClkMonStatus: {effect: query, pointers: {status: out}, values: {device: [0, 1]}}
    nvmlDeviceGetClock: {effect: query, pointers: {clockMHz: out}, values: {device: [0, 1]}}
    nvmlDeviceGetClockInfo: {effect: query, pointers: {clock: out}, values: {device: [0, 1]}}
    nvmlDeviceGetClockOffsets: {effect: query, pointers: {info: out}, values: {device: [0, 1]}}
    nvmlDeviceGetComputeInstanceId: {effect: query, pointers: {id: out}, values: {device: [0, 1]}}
    nvmlDeviceGetComputeMode: {effect: query, pointers: {mode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetComputeRunningProcesses: {effect: query, pointers: {infoCount: out, infos: out}, values: {device: [0, 1]}}
    nvmlDeviceGetConfComputeGpuAttestationReport: {effect: query, pointers: {gpuAtstReport: out}, values: {device: [0, 1]}}
    nvmlDeviceGetConfComputeGpuCertificate: {effect: query, pointers: {gpuCert: out}, values: {device: [0, 1]}}
    nvmlDeviceGetConfComputeMemSizeInfo: {effect: query, pointers: {memInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetConfComputeProtectedMemoryUsage: {effect: query, pointers: {memory: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCoolerInfo: {effect: query, pointers: {coolerInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCount: {effect: query, pointers: {deviceCount: out}}
    nvmlDeviceGetCpuAffinity: {effect: query, pointers: {cpuSet: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCpuAffinityWithinScope: {effect: query, pointers: {cpuSet: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCreatableVgpus: {effect: query, pointers: {vgpuCount: out, vgpuTypeIds: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCudaComputeCapability: {effect: query, pointers: {major: out, minor: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCurrPcieLinkGeneration: {effect: query, pointers: {currLinkGen: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCurrPcieLinkWidth: {effect: query, pointers: {currLinkWidth: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCurrentClockFreqs: {effect: query, pointers: {currentClockFreqs: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCurrentClocksEventReasons: {effect: query, pointers: {clocksEventReasons: out}, values: {device: [0, 1]}}
    nvmlDeviceGetCurrentClocksThrottleReasons: {effect: query, pointers: {clocksThrottleReasons: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDecoderUtilization: {effect: query, pointers: {utilization: out, samplingPeriodUs: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDefaultApplicationsClock: {effect: query, pointers: {clockMHz: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDefaultEccMode: {effect: query, pointers: {defaultMode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDetailedEccErrors: {effect: query, pointers: {eccCounts: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDeviceHandleFromMigDeviceHandle: {effect: query, pointers: {device: out}, values: {migDevice: 0}}
    nvmlDeviceGetDisplayActive: {effect: query, pointers: {isActive: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDisplayMode: {effect: query, pointers: {display: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDramEncryptionMode: {effect: query, pointers: {current: out, pending: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDriverModel: {effect: query, pointers: {current: out, pending: out}, values: {device: [0, 1]}}
    nvmlDeviceGetDynamicPstatesInfo: {effect: query, pointers: {pDynamicPstatesInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetEccMode: {effect: query, pointers: {current: out, pending: out}, values: {device: [0, 1]}}
    nvmlDeviceGetEncoderCapacity: {effect: query, pointers: {encoderCapacity: out}, values: {device: [0, 1]}}
    nvmlDeviceGetEncoderSessions: {effect: query, pointers: {sessionCount: out, sessionInfos: out}, values: {device: [0, 1]}}
    nvmlDeviceGetEncoderStats: {effect: query, pointers: {sessionCount: out, averageFps: out, averageLatency: out}, values: {device: [0, 1]}}
    nvmlDeviceGetEncoderUtilization: {effect: query, pointers: {utilization: out, samplingPeriodUs: out}, values: {device: [0, 1]}}
    nvmlDeviceGetEnforcedPowerLimit: {effect: query, pointers: {limit: out}, values: {device: [0, 1]}}
    nvmlDeviceGetFBCSessions: {effect: query, pointers: {sessionCount: out, sessionInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetFBCStats: {effect: query, pointers: {fbcStats: out}, values: {device: [0, 1]}}
    nvmlDeviceGetFanControlPolicy: {effect: query, pointers: {policy: out}, values: {device: [0, 1]}}
    nvmlDeviceGetFanSpeed: {effect: query, pointers: {speed: out}, values: {device: [0, 1]}}
    nvmlDeviceGetFanSpeedRPM: {effect: query, pointers: {fanSpeed: out}, values: {device: [0, 1]}}
    nvmlDeviceGetFieldValues: {effect: query, pointers: {values: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpcClkMinMaxVfOffset: {effect: query, pointers: {minOffset: out, maxOffset: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpcClkVfOffset: {effect: query, pointers: {offset: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuFabricInfo: {effect: query, pointers: {gpuFabricInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuFabricInfoV: {effect: query, pointers: {gpuFabricInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuInstanceById: {effect: query, pointers: {gpuInstance: out}, values: {device: [0, 1], id: 0}}
    nvmlDeviceGetGpuInstanceId: {effect: query, pointers: {id: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuInstancePossiblePlacements: {effect: query, pointers: {placements: out, count: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuInstanceProfileInfo: {effect: query, pointers: {info: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuInstanceProfileInfoByIdV: {effect: query, pointers: {info: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuInstanceProfileInfoV: {effect: query, pointers: {info: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuInstanceRemainingCapacity: {effect: query, pointers: {count: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuInstances: {effect: query, pointers: {gpuInstances: out, count: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuMaxPcieLinkGeneration: {effect: query, pointers: {maxLinkGenDevice: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGpuOperationMode: {effect: query, pointers: {current: out, pending: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGraphicsRunningProcesses: {effect: query, pointers: {infoCount: out, infos: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGridLicensableFeatures: {effect: query, pointers: {pGridLicensableFeatures: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGspFirmwareMode: {effect: query, pointers: {isEnabled: out, defaultMode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetGspFirmwareVersion: {effect: query, pointers: {version: out}, values: {device: [0, 1]}}
    nvmlDeviceGetHandleByIndex: {effect: query, pointers: {device: out}}
    nvmlDeviceGetHandleByPciBusId: {effect: query, pointers: {pciBusId: text, device: out}, values: {pciBusId: "0000:01:00.0"}}
    nvmlDeviceGetHandleBySerial: {effect: query, pointers: {serial: text, device: out}}
    nvmlDeviceGetHandleByUUID: {effect: query, pointers: {uuid: text, device: out}}
    nvmlDeviceGetHandleByUUIDV: {effect: query, pointers: {uuid: in, device: out}}
    nvmlDeviceGetHostVgpuMode: {effect: query, pointers: {pHostVgpuMode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetHostname: {effect: query, pointers: {hostname: out}, values: {device: [0, 1]}}
    nvmlDeviceGetIndex: {effect: query, pointers: {index: out}, values: {device: [0, 1]}}
    nvmlDeviceGetInforomConfigurationChecksum: {effect: query, pointers: {checksum: out}, values: {device: [0, 1]}}
    nvmlDeviceGetInforomImageVersion: {effect: query, pointers: {version: out}, values: {device: [0, 1]}}
    nvmlDeviceGetInforomVersion: {effect: query, pointers: {version: out}, values: {device: [0, 1]}}
    nvmlDeviceGetIrqNum: {effect: query, pointers: {irqNum: out}, values: {device: [0, 1]}}
    nvmlDeviceGetJpgUtilization: {effect: query, pointers: {utilization: out, samplingPeriodUs: out}, values: {device: [0, 1]}}
    nvmlDeviceGetLastBBXFlushTime: {effect: query, pointers: {timestamp: out, durationUs: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMPSComputeRunningProcesses: {effect: query, pointers: {infoCount: out, infos: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMarginTemperature: {effect: query, pointers: {marginTempInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMaxClockInfo: {effect: query, pointers: {clock: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMaxCustomerBoostClock: {effect: query, pointers: {clockMHz: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMaxMigDeviceCount: {effect: query, pointers: {count: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMaxPcieLinkGeneration: {effect: query, pointers: {maxLinkGen: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMaxPcieLinkWidth: {effect: query, pointers: {maxLinkWidth: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMemClkMinMaxVfOffset: {effect: query, pointers: {minOffset: out, maxOffset: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMemClkVfOffset: {effect: query, pointers: {offset: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMemoryAffinity: {effect: query, pointers: {nodeSet: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMemoryBusWidth: {effect: query, pointers: {busWidth: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMemoryErrorCounter: {effect: query, pointers: {count: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMemoryInfo: {effect: query, pointers: {memory: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMigDeviceHandleByIndex: {effect: query, pointers: {migDevice: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMigMode: {effect: query, pointers: {currentMode: out, pendingMode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMinMaxClockOfPState: {effect: query, pointers: {minClockMHz: out, maxClockMHz: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMinMaxFanSpeed: {effect: query, pointers: {minSpeed: out, maxSpeed: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMinorNumber: {effect: query, pointers: {minorNumber: out}, values: {device: [0, 1]}}
    nvmlDeviceGetModuleId: {effect: query, pointers: {moduleId: out}, values: {device: [0, 1]}}
    nvmlDeviceGetMultiGpuBoard: {effect: query, pointers: {multiGpuBool: out}, values: {device: [0, 1]}}
    nvmlDeviceGetName: {effect: query, pointers: {name: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNumFans: {effect: query, pointers: {numFans: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNumGpuCores: {effect: query, pointers: {numCores: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNumaNodeId: {effect: query, pointers: {node: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkCapability: {effect: query, pointers: {capResult: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkErrorCounter: {effect: query, pointers: {counterValue: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkInfo: {effect: query, pointers: {info: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkRemoteDeviceType: {effect: query, pointers: {pNvLinkDeviceType: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkRemotePciInfo: {effect: query, pointers: {pci: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkState: {effect: query, pointers: {isActive: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkUtilizationControl: {effect: query, pointers: {control: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkUtilizationCounter: {effect: query, pointers: {rxcounter: out, txcounter: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvLinkVersion: {effect: query, pointers: {version: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvlinkBwMode: {effect: query, pointers: {getBwMode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetNvlinkSupportedBwModes: {effect: query, pointers: {supportedBwMode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetOfaUtilization: {effect: query, pointers: {utilization: out, samplingPeriodUs: out}, values: {device: [0, 1]}}
    nvmlDeviceGetP2PStatus: {effect: query, pointers: {p2pStatus: out}}
    nvmlDeviceGetPciInfo: {effect: query, pointers: {pci: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPciInfoExt: {effect: query, pointers: {pci: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPcieLinkMaxSpeed: {effect: query, pointers: {maxSpeed: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPcieReplayCounter: {effect: query, pointers: {value: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPcieSpeed: {effect: query, pointers: {pcieSpeed: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPcieThroughput: {effect: query, pointers: {value: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPdi: {effect: query, pointers: {pdi: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPerformanceModes: {effect: query, pointers: {perfModes: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPerformanceState: {effect: query, pointers: {pState: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPersistenceMode: {effect: query, pointers: {mode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPgpuMetadataString: {effect: query, pointers: {pgpuMetadata: out, bufferSize: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPlatformInfo: {effect: query, pointers: {platformInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPowerManagementDefaultLimit: {effect: query, pointers: {defaultLimit: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPowerManagementLimit: {effect: query, pointers: {limit: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPowerManagementLimitConstraints: {effect: query, pointers: {minLimit: out, maxLimit: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPowerManagementMode: {effect: query, pointers: {mode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPowerMizerMode: {effect: query, pointers: {powerMizerMode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPowerSource: {effect: query, pointers: {powerSource: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPowerState: {effect: query, pointers: {pState: out}, values: {device: [0, 1]}}
    nvmlDeviceGetPowerUsage: {effect: query, pointers: {power: out}, values: {device: [0, 1]}}
    nvmlDeviceGetProcessUtilization: {effect: query, pointers: {utilization: out, processSamplesCount: out}, values: {device: [0, 1]}}
    nvmlDeviceGetProcessesUtilizationInfo: {effect: query, pointers: {procesesUtilInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetRemappedRows: {effect: query, pointers: {corrRows: out, uncRows: out, isPending: out, failureOccurred: out}, values: {device: [0, 1]}}
    nvmlDeviceGetRepairStatus: {effect: query, pointers: {repairStatus: out}, values: {device: [0, 1]}}
    nvmlDeviceGetRetiredPages: {effect: query, pointers: {pageCount: out, addresses: out, timestamps: out}, values: {device: [0, 1]}}
    nvmlDeviceGetRetiredPagesPendingStatus: {effect: query, pointers: {isPending: out}, values: {device: [0, 1]}}
    nvmlDeviceGetRowRemapperHistogram: {effect: query, pointers: {values: out}, values: {device: [0, 1]}}
    nvmlDeviceGetRunningProcessDetailList: {effect: query, pointers: {plist: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSamples: {effect: query, pointers: {sampleValType: out, sampleCount: out, samples: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSerial: {effect: query, pointers: {serial: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSramEccErrorStatus: {effect: query, pointers: {status: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSramUniqueUncorrectedEccErrorCounts: {effect: query, pointers: {errorCounts: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSupportedClocksEventReasons: {effect: query, pointers: {supportedClocksEventReasons: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSupportedClocksThrottleReasons: {effect: query, pointers: {supportedClocksThrottleReasons: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSupportedEventTypes: {effect: query, pointers: {eventTypes: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSupportedGraphicsClocks: {effect: query, pointers: {count: out, clocksMHz: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSupportedMemoryClocks: {effect: query, pointers: {count: out, clocksMHz: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSupportedPerformanceStates: {effect: query, pointers: {pstates: out}, values: {device: [0, 1]}}
    nvmlDeviceGetSupportedVgpus: {effect: query, pointers: {vgpuCount: out, vgpuTypeIds: out}, values: {device: [0, 1]}}
    nvmlDeviceGetTargetFanSpeed: {effect: query, pointers: {targetSpeed: out}, values: {device: [0, 1]}}
    nvmlDeviceGetTemperature: {effect: query, pointers: {temp: out}, values: {device: [0, 1]}}
    nvmlDeviceGetTemperatureThreshold: {effect: query, pointers: {temp: out}, values: {device: [0, 1]}}
    nvmlDeviceGetTemperatureV: {effect: query, pointers: {temperature: out}, values: {device: [0, 1]}}
    nvmlDeviceGetThermalSettings: {effect: query, pointers: {pThermalSettings: in}, values: {device: [0, 1]}}
    nvmlDeviceGetTopologyCommonAncestor: {effect: query, pointers: {pathInfo: out}}
    nvmlDeviceGetTopologyNearestGpus: {effect: query, pointers: {count: out, deviceArray: out}, values: {device: [0, 1], level: [0, 1]}}
    nvmlDeviceGetTotalEccErrors: {effect: query, pointers: {eccCounts: out}, values: {device: [0, 1]}}
    nvmlDeviceGetTotalEnergyConsumption: {effect: query, pointers: {energy: out}, values: {device: [0, 1]}}
    nvmlDeviceGetUUID: {effect: query, pointers: {uuid: out}, values: {device: [0, 1]}}
    nvmlDeviceGetUnrepairableMemoryFlag: {effect: query, pointers: {unrepairableMemoryStatus: out}, values: {device: [0, 1]}}
    nvmlDeviceGetUtilizationRates: {effect: query, pointers: {utilization: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVbiosVersion: {effect: query, pointers: {version: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuCapabilities: {effect: query, pointers: {capResult: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuHeterogeneousMode: {effect: query, pointers: {pHeterogeneousMode: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuInstancesUtilizationInfo: {effect: query, pointers: {vgpuUtilInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuMetadata: {effect: query, pointers: {pgpuMetadata: out, bufferSize: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuProcessUtilization: {effect: query, pointers: {vgpuProcessSamplesCount: out, utilizationSamples: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuProcessesUtilizationInfo: {effect: query, pointers: {vgpuProcUtilInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuSchedulerCapabilities: {effect: query, pointers: {pCapabilities: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuSchedulerLog: {effect: query, pointers: {pSchedulerLog: out, pSchedulerLogInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuSchedulerState: {effect: query, pointers: {pSchedulerState: out, pSchedulerStateInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuTypeCreatablePlacements: {effect: query, pointers: {pPlacementList: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuTypeSupportedPlacements: {effect: query, pointers: {pPlacementList: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVgpuUtilization: {effect: query, pointers: {sampleValType: out, vgpuInstanceSamplesCount: out, utilizationSamples: out}, values: {device: [0, 1]}}
    nvmlDeviceGetViolationStatus: {effect: query, pointers: {violTime: out}, values: {device: [0, 1]}}
    nvmlDeviceGetVirtualizationMode: {effect: query, pointers: {pVirtualMode: out}, values: {device: [0, 1]}}
    nvmlDeviceIsMigDeviceHandle: {effect: query, pointers: {isMigDevice: out}, values: {device: [0, 1]}}
    nvmlDeviceModifyDrainState: {effect: act, pointers: {pciInfo: out}}
    nvmlDeviceOnSameBoard: {effect: act, pointers: {onSameBoard: out}}
    nvmlDevicePowerSmoothingActivatePresetProfile: {effect: act, pointers: {profile: out}, values: {device: [0, 1]}}
    nvmlDevicePowerSmoothingSetState: {effect: set, pointers: {state: in}, values: {device: [0, 1]}}
    nvmlDevicePowerSmoothingUpdatePresetProfileParam: {effect: act, pointers: {profile: out}, values: {device: [0, 1]}}
    nvmlDeviceQueryDrainState: {effect: query, pointers: {pciInfo: out, currentState: out}}
    nvmlDeviceReadPRMCounters: {effect: act, pointers: {counterList: out}, values: {device: [0, 1]}}
    nvmlDeviceReadWritePRM: {effect: act, pointers: {buffer: out}, values: {device: [0, 1]}}
    nvmlDeviceRegisterEvents: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceRemoveGpu: {effect: act, pointers: {pciInfo: out}}
    nvmlDeviceResetApplicationsClocks: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceResetGpuLockedClocks: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceResetMemoryLockedClocks: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceResetNvLinkErrorCounters: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceResetNvLinkUtilizationCounter: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceSetAPIRestriction: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetAccountingMode: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetApplicationsClocks: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetAutoBoostedClocksEnabled: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetClockOffsets: {effect: set, pointers: {info: in}, values: {device: [0, 1]}}
    nvmlDeviceSetComputeMode: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetConfComputeUnprotectedMemSize: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetCpuAffinity: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetDefaultAutoBoostedClocksEnabled: {effect: set, values: {device: [0, 1], flags: [0, 1]}}
    nvmlDeviceSetDefaultFanSpeed: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetDramEncryptionMode: {effect: set, pointers: {dramEncryption: in}, values: {device: [0, 1]}}
    nvmlDeviceSetDriverModel: {effect: set, values: {device: [0, 1], flags: [0, 1]}}
    nvmlDeviceSetEccMode: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetFanControlPolicy: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetFanSpeed: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetGpcClkVfOffset: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetGpuLockedClocks: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetGpuOperationMode: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetHostname: {effect: set, pointers: {hostname: in}, values: {device: [0, 1]}}
    nvmlDeviceSetMemClkVfOffset: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetMemoryLockedClocks: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetMigMode: {effect: set, pointers: {activationStatus: in}, values: {device: [0, 1]}}
    nvmlDeviceSetNvLinkDeviceLowPowerThreshold: {effect: set, pointers: {info: in}, values: {device: [0, 1]}}
    nvmlDeviceSetNvLinkUtilizationControl: {effect: set, pointers: {control: in}, values: {device: [0, 1]}}
    nvmlDeviceSetNvlinkBwMode: {effect: set, pointers: {setBwMode: in}, values: {device: [0, 1]}}
    nvmlDeviceSetPersistenceMode: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetPowerManagementLimit: {effect: set, pointers: {powerValue: in}, values: {device: [0, 1]}}
    nvmlDeviceSetPowerMizerMode: {effect: set, pointers: {powerMizerMode: in}, values: {device: [0, 1]}}
    nvmlDeviceSetRusdSettings: {effect: set, pointers: {settings: in}, values: {device: [0, 1]}}
    nvmlDeviceSetTemperatureThreshold: {effect: set, pointers: {temp: in}, values: {device: [0, 1]}}
    nvmlDeviceSetVgpuCapabilities: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceSetVgpuHeterogeneousMode: {effect: set, pointers: {pHeterogeneousMode: in}, values: {device: [0, 1]}}
    nvmlDeviceSetVgpuSchedulerState: {effect: set, pointers: {pSchedulerState: in}, values: {device: [0, 1]}}
    nvmlDeviceSetVirtualizationMode: {effect: set, values: {device: [0, 1]}}
    nvmlDeviceValidateInforom: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceVgpuForceGspUnload: {effect: act, values: {device: [0, 1]}}
    nvmlDeviceWorkloadPowerProfileClearRequestedProfiles: {effect: act, pointers: {requestedProfiles: out}, values: {device: [0, 1]}}
    nvmlDeviceWorkloadPowerProfileGetCurrentProfiles: {effect: query, pointers: {currentProfiles: out}, values: {device: [0, 1]}}
    nvmlDeviceWorkloadPowerProfileGetProfilesInfo: {effect: query, pointers: {profilesInfo: out}, values: {device: [0, 1]}}
    nvmlDeviceWorkloadPowerProfileSetRequestedProfiles: {effect: set, pointers: {requestedProfiles: in}, values: {device: [0, 1]}}
    nvmlDeviceWorkloadPowerProfileUpdateProfiles: {effect: act, pointers: {updateProfiles: out}, values: {device: [0, 1]}}
    nvmlErrorString: {effect: query}
    nvmlEventSetCreate: {effect: set, pointers: {set: in}}
    nvmlEventSetFree: {effect: set}
    nvmlEventSetWait: {effect: set, pointers: {data: in}}
    nvmlGetExcludedDeviceCount: {effect: query, pointers: {deviceCount: out}}
    nvmlGetExcludedDeviceInfoByIndex: {effect: query, pointers: {info: out}}
    nvmlGetVgpuCompatibility: {effect: query, pointers: {vgpuMetadata: out, pgpuMetadata: out, compatibilityInfo: out}}
    nvmlGetVgpuDriverCapabilities: {effect: query, pointers: {capResult: out}}
    nvmlGetVgpuVersion: {effect: query, pointers: {supported: out, current: out}}
    nvmlGpmMetricsGet: {effect: query, pointers: {metricsGet: out}}
    nvmlGpmMigSampleGet: {effect: query, values: {device: [0, 1]}}
    nvmlGpmQueryDeviceSupport: {effect: query, pointers: {gpmSupport: out}, values: {device: [0, 1]}}
    nvmlGpmQueryIfStreamingEnabled: {effect: query, pointers: {state: out}, values: {device: [0, 1]}}
    nvmlGpmSampleAlloc: {effect: act, pointers: {gpmSample: out}}
    nvmlGpmSampleFree: {effect: act}
    nvmlGpmSampleGet: {effect: query, values: {device: [0, 1]}}
    nvmlGpmSetStreamingEnabled: {effect: set, values: {device: [0, 1]}}
    nvmlGpuInstanceCreateComputeInstance: {effect: act, pointers: {computeInstance: out}}
    nvmlGpuInstanceCreateComputeInstanceWithPlacement: {effect: act, pointers: {placement: in, computeInstance: out}}
    nvmlGpuInstanceDestroy: {effect: act}
    nvmlGpuInstanceGetActiveVgpus: {effect: query, pointers: {pVgpuInstanceInfo: out}}
    nvmlGpuInstanceGetComputeInstanceById: {effect: query, pointers: {computeInstance: out}, values: {id: 0}}
    nvmlGpuInstanceGetComputeInstancePossiblePlacements: {effect: query, pointers: {placements: out, count: out}}
    nvmlGpuInstanceGetComputeInstanceProfileInfo: {effect: query, pointers: {info: out}}
    nvmlGpuInstanceGetComputeInstanceProfileInfoV: {effect: query, pointers: {info: out}}
    nvmlGpuInstanceGetComputeInstanceRemainingCapacity: {effect: query, pointers: {count: out}}
    nvmlGpuInstanceGetComputeInstances: {effect: query, pointers: {computeInstances: out, count: out}}
    nvmlGpuInstanceGetCreatableVgpus: {effect: query, pointers: {pVgpus: out}}
    nvmlGpuInstanceGetInfo: {effect: query, pointers: {info: out}}
    nvmlGpuInstanceGetVgpuHeterogeneousMode: {effect: query, pointers: {pHeterogeneousMode: out}}
    nvmlGpuInstanceGetVgpuSchedulerLog: {effect: query, pointers: {pSchedulerLogInfo: out}}
    nvmlGpuInstanceGetVgpuSchedulerState: {effect: query, pointers: {pSchedulerStateInfo: out}}
    nvmlGpuInstanceGetVgpuTypeCreatablePlacements: {effect: query, pointers: {pCreatablePlacementInfo: out}}
    nvmlGpuInstanceSetVgpuHeterogeneousMode: {effect: set, pointers: {pHeterogeneousMode: in}}
    nvmlGpuInstanceSetVgpuSchedulerState: {effect: set, pointers: {pScheduler: in, pSchedulerState: in}}
    nvmlInit: {effect: act}
    nvmlInitWithFlags: {effect: act, values: {flags: [0, 1]}}
    nvmlSetVgpuVersion: {effect: set, pointers: {vgpuVersion: in}}
    nvmlShutdown: {effect: act}
    nvmlSystemEventSetCreate: {effect: set, pointers: {request: in}}
    nvmlSystemEventSetFree: {effect: set, pointers: {request: in}}
    nvmlSystemEventSetWait: {effect: set, pointers: {request: in}}
    nvmlSystemGetConfComputeCapabilities: {effect: query, pointers: {capabilities: out}}
    nvmlSystemGetConfComputeGpusReadyState: {effect: query, pointers: {isAcceptingWork: out}}
    nvmlSystemGetConfComputeKeyRotationThresholdInfo: {effect: query, pointers: {pKeyRotationThrInfo: out}}
    nvmlSystemGetConfComputeSettings: {effect: query, pointers: {settings: in}}
    nvmlSystemGetConfComputeState: {effect: query, pointers: {state: out}}
    nvmlSystemGetCudaDriverVersion: {effect: query, pointers: {cudaDriverVersion: out}}
    nvmlSystemGetDriverBranch: {effect: query, pointers: {branchInfo: out}}
    nvmlSystemGetDriverVersion: {effect: query, pointers: {version: out}}
    nvmlSystemGetHicVersion: {effect: query, pointers: {hwbcCount: out, hwbcEntries: out}}
    nvmlSystemGetNVMLVersion: {effect: query, pointers: {version: out}}
    nvmlSystemGetNvlinkBwMode: {effect: query, pointers: {nvlinkBwMode: out}}
    nvmlSystemGetProcessName: {effect: query, pointers: {name: out}}
    nvmlSystemGetTopologyGpuSet: {effect: query, pointers: {count: in, deviceArray: in}}
    nvmlSystemRegisterEvents: {effect: act, pointers: {request: out}}
    nvmlSystemSetConfComputeGpusReadyState: {effect: set}
    nvmlSystemSetConfComputeKeyRotationThresholdInfo: {effect: set, pointers: {pKeyRotationThrInfo: in}}
    nvmlSystemSetNvlinkBwMode: {effect: set}
    nvmlUnitGetCount: {effect: query, pointers: {unitCount: out}}
    nvmlUnitGetDevices: {effect: query, pointers: {deviceCount: out, devices: out}}
    nvmlUnitGetFanSpeedInfo: {effect: query, pointers: {fanSpeeds: out}}
    nvmlUnitGetHandleByIndex: {effect: query, pointers: {unit: out}}
    nvmlUnitGetLedState: {effect: query, pointers: {state: out}}
    nvmlUnitGetPsuInfo: {effect: query, pointers: {psu: out}}
    nvmlUnitGetTemperature: {effect: query, pointers: {temp: out}}
    nvmlUnitGetUnitInfo: {effect: query, pointers: {info: out}}
    nvmlUnitSetLedState: {effect: set}
    nvmlVgpuInstanceClearAccountingPids: {effect: act}
    nvmlVgpuInstanceGetAccountingMode: {effect: query, pointers: {mode: out}}
    nvmlVgpuInstanceGetAccountingPids: {effect: query, pointers: {count: out, pids: out}}
    nvmlVgpuInstanceGetAccountingStats: {effect: query, pointers: {stats: out}}
    nvmlVgpuInstanceGetEccMode: {effect: query, pointers: {eccMode: out}}
    nvmlVgpuInstanceGetEncoderCapacity: {effect: query, pointers: {encoderCapacity: out}}
    nvmlVgpuInstanceGetEncoderSessions: {effect: query, pointers: {sessionCount: out, sessionInfo: out}}
    nvmlVgpuInstanceGetEncoderStats: {effect: query, pointers: {sessionCount: out, averageFps: out, averageLatency: out}}
    nvmlVgpuInstanceGetFBCSessions: {effect: query, pointers: {sessionCount: out, sessionInfo: out}}
    nvmlVgpuInstanceGetFBCStats: {effect: query, pointers: {fbcStats: out}}
    nvmlVgpuInstanceGetFbUsage: {effect: query, pointers: {fbUsage: out}}
    nvmlVgpuInstanceGetFrameRateLimit: {effect: query, pointers: {frameRateLimit: out}}
    nvmlVgpuInstanceGetGpuInstanceId: {effect: query, pointers: {gpuInstanceId: out}}
    nvmlVgpuInstanceGetGpuPciId: {effect: query, pointers: {vgpuPciId: out, length: out}}
    nvmlVgpuInstanceGetLicenseInfo: {effect: query, pointers: {licenseInfo: out}}
    nvmlVgpuInstanceGetLicenseStatus: {effect: query, pointers: {licensed: out}}
    nvmlVgpuInstanceGetMdevUUID: {effect: query, pointers: {mdevUuid: out}}
    nvmlVgpuInstanceGetMetadata: {effect: query, pointers: {vgpuMetadata: out, bufferSize: out}}
    nvmlVgpuInstanceGetPlacementId: {effect: query, pointers: {pPlacement: out}}
    nvmlVgpuInstanceGetRuntimeStateSize: {effect: query, pointers: {pState: out}}
    nvmlVgpuInstanceGetType: {effect: query, pointers: {vgpuTypeId: out}}
    nvmlVgpuInstanceGetUUID: {effect: query, pointers: {uuid: out}}
    nvmlVgpuInstanceGetVmDriverVersion: {effect: query, pointers: {version: out}}
    nvmlVgpuInstanceGetVmID: {effect: query, pointers: {vmId: out, vmIdType: out}}
    nvmlVgpuInstanceSetEncoderCapacity: {effect: set}
    nvmlVgpuTypeGetBAR1Info: {effect: query, pointers: {bar1Info: out}}
    nvmlVgpuTypeGetCapabilities: {effect: query, pointers: {capResult: out}}
    nvmlVgpuTypeGetClass: {effect: query, pointers: {vgpuTypeClass: out, size: out}}
    nvmlVgpuTypeGetDeviceID: {effect: query, pointers: {deviceID: out, subsystemID: out}}
    nvmlVgpuTypeGetFbReservation: {effect: query, pointers: {fbReservation: out}}
    nvmlVgpuTypeGetFrameRateLimit: {effect: query, pointers: {frameRateLimit: out}}
    nvmlVgpuTypeGetFramebufferSize: {effect: query, pointers: {fbSize: out}}
    nvmlVgpuTypeGetGpuInstanceProfileId: {effect: query, pointers: {gpuInstanceProfileId: out}}
    nvmlVgpuTypeGetGspHeapSize: {effect: query, pointers: {gspHeapSize: out}}
    nvmlVgpuTypeGetLicense: {effect: query, pointers: {vgpuTypeLicenseString: out}}
    nvmlVgpuTypeGetMaxInstances: {effect: query, pointers: {vgpuInstanceCount: out}, values: {device: [0, 1]}}
    nvmlVgpuTypeGetMaxInstancesPerGpuInstance: {effect: query, pointers: {pMaxInstance: out}}
    nvmlVgpuTypeGetMaxInstancesPerVm: {effect: query, pointers: {vgpuInstanceCountPerVm: out}}
    nvmlVgpuTypeGetName: {effect: query, pointers: {vgpuTypeName: out, size: out}}
    nvmlVgpuTypeGetNumDisplayHeads: {effect: query, pointers: {numDisplayHeads: out}}
    nvmlVgpuTypeGetResolution: {effect: query, pointers: {xdim: out, ydim: out}}

structs:
  nvmlEventData_t:
    values: {device: 0}
