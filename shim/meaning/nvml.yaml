# What each family of NVML means. README.md describes the keys.
#
# A vGPU's instance or type is a number that only a vGPU host hands out, so it is a guess.

# Only anchors for what follows.
shared:
  - &text [96, 128]
  # An H100's: the ids of its two smallest MIG profiles, its memory clocks, and power limits within its range.
  - &gpu-profile [19, 14]
  - &memory-clock [1593, 2619]
  - &milliwatts [300000, 400000]

families:
  nvml:
    nvmlComputeInstanceDestroy: {effect: destroy, destroys: {computeInstance: nvmlComputeInstance_t}}
    nvmlComputeInstanceGetInfo: {effect: query, pointers: {info: out}}
    nvmlDeviceClearAccountingPids: {effect: set, lapses: true}
    nvmlDeviceClearCpuAffinity: {effect: set}
    nvmlDeviceClearEccErrorCounts: {effect: set, lapses: true}
    nvmlDeviceClearFieldValues: {effect: set, lapses: true, pointers: {values: "inout[valuesCount]"}, values: {values.fieldId: [161, 162]}, varies: [values]}
    nvmlDeviceCreateGpuInstance: {effect: create, pointers: {gpuInstance: out}, values: {profileId: *gpu-profile}, creates: {gpuInstance: nvmlGpuInstance_t}}
    nvmlDeviceCreateGpuInstanceWithPlacement: {effect: create, pointers: {placement: in, gpuInstance: out}, values: {profileId: *gpu-profile}, creates: {gpuInstance: nvmlGpuInstance_t}}
    nvmlDeviceDiscoverGpus: {effect: act, pointers: {pciInfo: in}}
    nvmlDeviceFreezeNvLinkUtilizationCounter: {effect: set, values: {link: [0, 1], counter: [1, 0]}}
    nvmlDeviceGetAPIRestriction: {effect: query, pointers: {isRestricted: out}}
    nvmlDeviceGetAccountingBufferSize: {effect: query, pointers: {bufferSize: out}}
    nvmlDeviceGetAccountingMode: {effect: query, pointers: {mode: out}}
    nvmlDeviceGetAccountingPids: {effect: query, pointers: {count: inout, pids: "out[count]"}, varies: [count, pids, result]}
    nvmlDeviceGetAccountingStats: {effect: query, pointers: {stats: out}, varies: [stats, result]}
    nvmlDeviceGetActiveVgpus: {effect: query, pointers: {vgpuCount: inout, vgpuInstances: "out[vgpuCount]"}, varies: [vgpuCount, vgpuInstances, result]}
    nvmlDeviceGetAdaptiveClockInfoStatus: {effect: query, pointers: {adaptiveClockStatus: out}}
    nvmlDeviceGetAddressingMode: {effect: query, pointers: {mode: inout}}
    nvmlDeviceGetApplicationsClock: {effect: query, pointers: {clockMHz: out}}
    nvmlDeviceGetArchitecture: {effect: query, pointers: {arch: out}}
    nvmlDeviceGetAttributes: {effect: query, pointers: {attributes: out}, values: {device: "@mig-device"}}
    nvmlDeviceGetAutoBoostedClocksEnabled: {effect: query, pointers: {isEnabled: out, defaultIsEnabled: out}}
    nvmlDeviceGetBAR1MemoryInfo: {effect: query, pointers: {bar1Memory: out}, varies: [bar1Memory.bar1Free, bar1Memory.bar1Used]}
    nvmlDeviceGetBoardId: {effect: query, pointers: {boardId: out}, private: true}
    nvmlDeviceGetBoardPartNumber: {effect: query, pointers: {partNumber: "out[length]"}, values: {length: *text}, private: true}
    nvmlDeviceGetBrand: {effect: query, pointers: {type: out}}
    nvmlDeviceGetBridgeChipInfo: {effect: query, pointers: {bridgeHierarchy: out}}
    nvmlDeviceGetBusType: {effect: query, pointers: {type: out}}
    nvmlDeviceGetC2cModeInfoV: {effect: query, pointers: {c2cModeInfo: out}}
    nvmlDeviceGetCapabilities: {effect: query, pointers: {caps: inout}}
    nvmlDeviceGetClkMonStatus: {effect: query, pointers: {status: out}, varies: [status]}
    nvmlDeviceGetClock: {effect: query, pointers: {clockMHz: out}, varies: [clockMHz]}
    nvmlDeviceGetClockInfo: {effect: query, pointers: {clock: out}, varies: [clock]}
    nvmlDeviceGetClockOffsets: {effect: query, pointers: {info: inout}}
    nvmlDeviceGetComputeInstanceId: {effect: query, pointers: {id: out}, values: {device: "@mig-device"}}
    nvmlDeviceGetComputeMode: {effect: query, pointers: {mode: out}}
    nvmlDeviceGetComputeRunningProcesses: {effect: query, pointers: {infoCount: inout, infos: "out[infoCount]"}, varies: [infoCount, infos, result]}
    nvmlDeviceGetConfComputeGpuAttestationReport: {effect: query, pointers: {gpuAtstReport: inout}, varies: [gpuAtstReport], private: true}
    nvmlDeviceGetConfComputeGpuCertificate: {effect: query, pointers: {gpuCert: out}, private: true}
    nvmlDeviceGetConfComputeMemSizeInfo: {effect: query, pointers: {memInfo: out}}
    nvmlDeviceGetConfComputeProtectedMemoryUsage: {effect: query, pointers: {memory: out}, varies: [memory.free, memory.used]}
    nvmlDeviceGetCoolerInfo: {effect: query, pointers: {coolerInfo: inout}}
    nvmlDeviceGetCount: {effect: query, pointers: {deviceCount: out}}
    nvmlDeviceGetCpuAffinity: {effect: query, pointers: {cpuSet: "out[cpuSetSize]"}}
    nvmlDeviceGetCpuAffinityWithinScope: {effect: query, pointers: {cpuSet: "out[cpuSetSize]"}, values: {scope: [0, 1]}}
    nvmlDeviceGetCreatableVgpus: {effect: query, pointers: {vgpuCount: inout, vgpuTypeIds: "out[vgpuCount]"}, varies: [vgpuCount, vgpuTypeIds, result]}
    nvmlDeviceGetCudaComputeCapability: {effect: query, pointers: {major: out, minor: out}}
    nvmlDeviceGetCurrPcieLinkGeneration: {effect: query, pointers: {currLinkGen: out}, varies: [currLinkGen]}
    nvmlDeviceGetCurrPcieLinkWidth: {effect: query, pointers: {currLinkWidth: out}, varies: [currLinkWidth]}
    nvmlDeviceGetCurrentClockFreqs: {effect: query, pointers: {currentClockFreqs: inout}, varies: [currentClockFreqs.str]}
    nvmlDeviceGetCurrentClocksEventReasons: {effect: query, pointers: {clocksEventReasons: out}, varies: [clocksEventReasons]}
    nvmlDeviceGetCurrentClocksThrottleReasons: {effect: query, pointers: {clocksThrottleReasons: out}, varies: [clocksThrottleReasons]}
    nvmlDeviceGetDecoderUtilization: {effect: query, pointers: {utilization: out, samplingPeriodUs: out}, varies: [utilization, samplingPeriodUs]}
    nvmlDeviceGetDefaultApplicationsClock: {effect: query, pointers: {clockMHz: out}}
    nvmlDeviceGetDefaultEccMode: {effect: query, pointers: {defaultMode: out}}
    nvmlDeviceGetDetailedEccErrors: {effect: query, pointers: {eccCounts: out}, varies: [eccCounts]}
    nvmlDeviceGetDeviceHandleFromMigDeviceHandle: {effect: query, pointers: {device: out}, values: {migDevice: "@mig-device"}}
    nvmlDeviceGetDisplayActive: {effect: query, pointers: {isActive: out}}
    nvmlDeviceGetDisplayMode: {effect: query, pointers: {display: out}}
    nvmlDeviceGetDramEncryptionMode: {effect: query, pointers: {current: inout, pending: inout}}
    nvmlDeviceGetDriverModel: {effect: query, pointers: {current: out, pending: out}}
    nvmlDeviceGetDynamicPstatesInfo: {effect: query, pointers: {pDynamicPstatesInfo: out}, varies: [pDynamicPstatesInfo]}
    nvmlDeviceGetEccMode: {effect: query, pointers: {current: out, pending: out}}
    nvmlDeviceGetEncoderCapacity: {effect: query, pointers: {encoderCapacity: out}, varies: [encoderCapacity]}
    nvmlDeviceGetEncoderSessions: {effect: query, pointers: {sessionCount: inout, sessionInfos: "out[sessionCount]"}, varies: [sessionCount, sessionInfos, result]}
    nvmlDeviceGetEncoderStats: {effect: query, pointers: {sessionCount: out, averageFps: out, averageLatency: out}, varies: [sessionCount, averageFps, averageLatency]}
    nvmlDeviceGetEncoderUtilization: {effect: query, pointers: {utilization: out, samplingPeriodUs: out}, varies: [utilization, samplingPeriodUs]}
    nvmlDeviceGetEnforcedPowerLimit: {effect: query, pointers: {limit: out}, varies: [limit]}
    nvmlDeviceGetFBCSessions: {effect: query, pointers: {sessionCount: inout, sessionInfo: "out[sessionCount]"}, varies: [sessionCount, sessionInfo, result]}
    nvmlDeviceGetFBCStats: {effect: query, pointers: {fbcStats: out}, varies: [fbcStats]}
    nvmlDeviceGetFanControlPolicy: {effect: query, pointers: {policy: out}, values: {fan: [0, 1]}, scripted: true}
    nvmlDeviceGetFanSpeed: {effect: query, pointers: {speed: out}, values: {fan: [0, 1]}, varies: [speed], scripted: true}
    nvmlDeviceGetFanSpeedRPM: {effect: query, pointers: {fanSpeed: inout}, varies: [fanSpeed.speed]}
    nvmlDeviceGetFieldValues: {effect: query, pointers: {values: "inout[valuesCount]"}, varies: [values.timestamp, values.latencyUsec, values.value]}
    nvmlDeviceGetGpcClkMinMaxVfOffset: {effect: query, pointers: {minOffset: out, maxOffset: out}}
    nvmlDeviceGetGpcClkVfOffset: {effect: query, pointers: {offset: out}}
    nvmlDeviceGetGpuFabricInfo: {effect: query, pointers: {gpuFabricInfo: out}, private: true}
    nvmlDeviceGetGpuFabricInfoV: {effect: query, pointers: {gpuFabricInfo: inout}, private: true}
    nvmlDeviceGetGpuInstanceById: {effect: query, pointers: {gpuInstance: out}, values: {id: [0, 1]}}
    nvmlDeviceGetGpuInstanceId: {effect: query, pointers: {id: out}, values: {device: "@mig-device"}}
    nvmlDeviceGetGpuInstancePossiblePlacements: {effect: query, pointers: {placements: "out[count]", count: out}, values: {profileId: *gpu-profile}}
    nvmlDeviceGetGpuInstanceProfileInfo: {effect: query, pointers: {info: out}, values: {profile: [0, 1]}}
    nvmlDeviceGetGpuInstanceProfileInfoByIdV: {effect: query, pointers: {info: inout}, values: {profileId: *gpu-profile}}
    nvmlDeviceGetGpuInstanceProfileInfoV: {effect: query, pointers: {info: inout}, values: {profile: [0, 1]}}
    nvmlDeviceGetGpuInstanceRemainingCapacity: {effect: query, pointers: {count: out}, values: {profileId: *gpu-profile}, varies: [count]}
    nvmlDeviceGetGpuInstances: {effect: query, pointers: {gpuInstances: "out[count]", count: out}, values: {profileId: *gpu-profile}, varies: [count]}
    nvmlDeviceGetGpuMaxPcieLinkGeneration: {effect: query, pointers: {maxLinkGenDevice: out}}
    nvmlDeviceGetGpuOperationMode: {effect: query, pointers: {current: out, pending: out}}
    nvmlDeviceGetGraphicsRunningProcesses: {effect: query, pointers: {infoCount: inout, infos: "out[infoCount]"}, varies: [infoCount, infos, result]}
    nvmlDeviceGetGridLicensableFeatures: {effect: query, pointers: {pGridLicensableFeatures: out}}
    nvmlDeviceGetGspFirmwareMode: {effect: query, pointers: {isEnabled: out, defaultMode: out}}
    nvmlDeviceGetGspFirmwareVersion: {effect: query, pointers: {version: "out[64]"}}
    nvmlDeviceGetHandleByIndex: {effect: query, pointers: {device: out}, values: {index: [0, absent]}}
    nvmlDeviceGetHandleByPciBusId: {effect: query, pointers: {pciBusId: text, device: out}, values: {pciBusId: ["0000:01:00.0", "00000000:01:00.0"]}}
    nvmlDeviceGetHandleBySerial: {effect: query, pointers: {serial: text, device: out}, values: {serial: guess}, scripted: true}
    nvmlDeviceGetHandleByUUID: {effect: query, pointers: {uuid: text, device: out}, values: {uuid: GPU-701cef00-b5c0-5cd3-8e15-1eaad723c455}}
    nvmlDeviceGetHandleByUUIDV: {effect: query, pointers: {uuid: in, device: out}, scripted: true}
    nvmlDeviceGetHostVgpuMode: {effect: query, pointers: {pHostVgpuMode: out}}
    nvmlDeviceGetHostname: {effect: query, pointers: {hostname: out}, private: true}
    nvmlDeviceGetIndex: {effect: query, pointers: {index: out}}
    nvmlDeviceGetInforomConfigurationChecksum: {effect: query, pointers: {checksum: out}}
    nvmlDeviceGetInforomImageVersion: {effect: query, pointers: {version: "out[length]"}, values: {length: *text}}
    nvmlDeviceGetInforomVersion: {effect: query, pointers: {version: "out[length]"}, values: {length: *text}}
    nvmlDeviceGetIrqNum: {effect: query, pointers: {irqNum: out}}
    nvmlDeviceGetJpgUtilization: {effect: query, pointers: {utilization: out, samplingPeriodUs: out}, varies: [utilization, samplingPeriodUs]}
    nvmlDeviceGetLastBBXFlushTime: {effect: query, pointers: {timestamp: out, durationUs: out}, varies: [timestamp, durationUs, result]}
    nvmlDeviceGetMPSComputeRunningProcesses: {effect: query, pointers: {infoCount: inout, infos: "out[infoCount]"}, varies: [infoCount, infos, result]}
    nvmlDeviceGetMarginTemperature: {effect: query, pointers: {marginTempInfo: inout}, varies: [marginTempInfo.marginTemperature]}
    nvmlDeviceGetMaxClockInfo: {effect: query, pointers: {clock: out}}
    nvmlDeviceGetMaxCustomerBoostClock: {effect: query, pointers: {clockMHz: out}}
    nvmlDeviceGetMaxMigDeviceCount: {effect: query, pointers: {count: out}}
    nvmlDeviceGetMaxPcieLinkGeneration: {effect: query, pointers: {maxLinkGen: out}}
    nvmlDeviceGetMaxPcieLinkWidth: {effect: query, pointers: {maxLinkWidth: out}}
    nvmlDeviceGetMemClkMinMaxVfOffset: {effect: query, pointers: {minOffset: out, maxOffset: out}}
    nvmlDeviceGetMemClkVfOffset: {effect: query, pointers: {offset: out}}
    nvmlDeviceGetMemoryAffinity: {effect: query, pointers: {nodeSet: "out[nodeSetSize]"}, values: {scope: [0, 1]}}
    nvmlDeviceGetMemoryBusWidth: {effect: query, pointers: {busWidth: out}}
    nvmlDeviceGetMemoryErrorCounter: {effect: query, pointers: {count: out}, varies: [count]}
    nvmlDeviceGetMemoryInfo:
      {effect: query, pointers: {memory: out, nvmlDeviceGetMemoryInfo_v2/memory: inout},
       limited: [memory.total, memory.reserved, memory.free, memory.used], varies: [memory.reserved, memory.free, memory.used],
       part_of: {memory.free: memory.total}, shows: {used: memory.used, free: memory.free, total: memory.total}}
    nvmlDeviceGetMigDeviceHandleByIndex: {effect: query, pointers: {migDevice: out}, values: {index: [0, absent]}, scripted: true}
    nvmlDeviceGetMigMode: {effect: query, pointers: {currentMode: out, pendingMode: out}}
    nvmlDeviceGetMinMaxClockOfPState: {effect: query, pointers: {minClockMHz: out, maxClockMHz: out}, scripted: true}
    nvmlDeviceGetMinMaxFanSpeed: {effect: query, pointers: {minSpeed: out, maxSpeed: out}, scripted: true}
    nvmlDeviceGetMinorNumber: {effect: query, pointers: {minorNumber: out}}
    nvmlDeviceGetModuleId: {effect: query, pointers: {moduleId: out}}
    nvmlDeviceGetMultiGpuBoard: {effect: query, pointers: {multiGpuBool: out}}
    nvmlDeviceGetName: {effect: query, pointers: {name: "out[length]"}, values: {length: *text}}
    nvmlDeviceGetNumFans: {effect: query, pointers: {numFans: out}}
    nvmlDeviceGetNumGpuCores: {effect: query, pointers: {numCores: out}}
    nvmlDeviceGetNumaNodeId: {effect: query, pointers: {node: out}}
    nvmlDeviceGetNvLinkCapability: {effect: query, pointers: {capResult: out}, values: {link: [0, 1]}}
    nvmlDeviceGetNvLinkErrorCounter: {effect: query, pointers: {counterValue: out}, values: {link: [0, 1]}, varies: [counterValue]}
    nvmlDeviceGetNvLinkInfo: {effect: query, pointers: {info: inout}}
    nvmlDeviceGetNvLinkRemoteDeviceType: {effect: query, pointers: {pNvLinkDeviceType: out}, values: {link: [0, 1]}}
    nvmlDeviceGetNvLinkRemotePciInfo: {effect: query, pointers: {pci: out}, values: {link: [0, 1]}, private: true}
    nvmlDeviceGetNvLinkState: {effect: query, pointers: {isActive: out}, values: {link: [0, 1]}}
    nvmlDeviceGetNvLinkUtilizationControl: {effect: query, pointers: {control: out}, values: {link: [0, 1], counter: [1, 0]}}
    nvmlDeviceGetNvLinkUtilizationCounter: {effect: query, pointers: {rxcounter: out, txcounter: out}, values: {link: [0, 1], counter: [1, 0]}, varies: [rxcounter, txcounter]}
    nvmlDeviceGetNvLinkVersion: {effect: query, pointers: {version: out}, values: {link: [0, 1]}}
    nvmlDeviceGetNvlinkBwMode: {effect: query, pointers: {getBwMode: inout}}
    nvmlDeviceGetNvlinkSupportedBwModes: {effect: query, pointers: {supportedBwMode: inout}}
    nvmlDeviceGetOfaUtilization: {effect: query, pointers: {utilization: out, samplingPeriodUs: out}, varies: [utilization, samplingPeriodUs]}
    nvmlDeviceGetP2PStatus: {effect: query, pointers: {p2pStatus: out}}
    nvmlDeviceGetPciInfo: {effect: query, pointers: {pci: out}, private: true}
    nvmlDeviceGetPciInfoExt: {effect: query, pointers: {pci: inout}, private: true}
    nvmlDeviceGetPcieLinkMaxSpeed: {effect: query, pointers: {maxSpeed: out}}
    nvmlDeviceGetPcieReplayCounter: {effect: query, pointers: {value: out}, varies: [value]}
    nvmlDeviceGetPcieSpeed: {effect: query, pointers: {pcieSpeed: out}, varies: [pcieSpeed]}
    nvmlDeviceGetPcieThroughput: {effect: query, pointers: {value: out}, varies: [value]}
    nvmlDeviceGetPdi: {effect: query, pointers: {pdi: inout}, private: true}
    nvmlDeviceGetPerformanceModes: {effect: query, pointers: {perfModes: inout}, varies: [perfModes.str]}
    nvmlDeviceGetPerformanceState: {effect: query, pointers: {pState: out}, varies: [pState]}
    nvmlDeviceGetPersistenceMode: {effect: query, pointers: {mode: out}}
    nvmlDeviceGetPgpuMetadataString: {effect: query, pointers: {pgpuMetadata: "out[bufferSize]", bufferSize: inout}, values: {bufferSize: *text}}
    nvmlDeviceGetPlatformInfo: {effect: query, pointers: {platformInfo: inout}, private: true}
    nvmlDeviceGetPowerManagementDefaultLimit: {effect: query, pointers: {defaultLimit: out}}
    nvmlDeviceGetPowerManagementLimit: {effect: query, pointers: {limit: out}}
    nvmlDeviceGetPowerManagementLimitConstraints: {effect: query, pointers: {minLimit: out, maxLimit: out}}
    nvmlDeviceGetPowerManagementMode: {effect: query, pointers: {mode: out}}
    nvmlDeviceGetPowerMizerMode: {effect: query, pointers: {powerMizerMode: out}}
    nvmlDeviceGetPowerSource: {effect: query, pointers: {powerSource: out}}
    nvmlDeviceGetPowerState: {effect: query, pointers: {pState: out}, varies: [pState]}
    nvmlDeviceGetPowerUsage: {effect: query, pointers: {power: out}, varies: [power]}
    nvmlDeviceGetProcessUtilization: {effect: query, pointers: {utilization: "out[processSamplesCount]", processSamplesCount: inout}, varies: [utilization, processSamplesCount, result], scripted: true}
    nvmlDeviceGetProcessesUtilizationInfo: {effect: query, pointers: {procesesUtilInfo: inout}, varies: [procesesUtilInfo, result], scripted: true}
    nvmlDeviceGetRemappedRows: {effect: query, pointers: {corrRows: out, uncRows: out, isPending: out, failureOccurred: out}, varies: [corrRows, uncRows, isPending, failureOccurred]}
    nvmlDeviceGetRepairStatus: {effect: query, pointers: {repairStatus: inout}, varies: [repairStatus]}
    nvmlDeviceGetRetiredPages: {effect: query, pointers: {pageCount: inout, addresses: "out[pageCount]", timestamps: "out[pageCount]"}, varies: [pageCount, addresses, timestamps]}
    nvmlDeviceGetRetiredPagesPendingStatus: {effect: query, pointers: {isPending: out}, varies: [isPending]}
    nvmlDeviceGetRowRemapperHistogram: {effect: query, pointers: {values: out}, varies: [values]}
    nvmlDeviceGetRunningProcessDetailList: {effect: query, pointers: {plist: inout}, varies: [plist, result]}
    nvmlDeviceGetSamples: {effect: query, pointers: {sampleValType: out, sampleCount: inout, samples: "out[sampleCount]"}, varies: [sampleCount, samples, result]}
    nvmlDeviceGetSerial: {effect: query, pointers: {serial: "out[length]"}, values: {length: *text}, private: true}
    nvmlDeviceGetSramEccErrorStatus: {effect: query, pointers: {status: inout}, varies: [status]}
    nvmlDeviceGetSramUniqueUncorrectedEccErrorCounts: {effect: query, pointers: {errorCounts: inout}, varies: [errorCounts]}
    nvmlDeviceGetSupportedClocksEventReasons: {effect: query, pointers: {supportedClocksEventReasons: out}}
    nvmlDeviceGetSupportedClocksThrottleReasons: {effect: query, pointers: {supportedClocksThrottleReasons: out}}
    nvmlDeviceGetSupportedEventTypes: {effect: query, pointers: {eventTypes: out}}
    nvmlDeviceGetSupportedGraphicsClocks: {effect: query, pointers: {count: inout, clocksMHz: "out[count]"}, values: {memoryClockMHz: *memory-clock}}
    nvmlDeviceGetSupportedMemoryClocks: {effect: query, pointers: {count: inout, clocksMHz: "out[count]"}}
    nvmlDeviceGetSupportedPerformanceStates: {effect: query, pointers: {pstates: "out[16]"}, values: {size: 64}}
    nvmlDeviceGetSupportedVgpus: {effect: query, pointers: {vgpuCount: inout, vgpuTypeIds: "out[vgpuCount]"}}
    nvmlDeviceGetTargetFanSpeed: {effect: query, pointers: {targetSpeed: out}, values: {fan: [0, 1]}, varies: [targetSpeed], scripted: true}
    nvmlDeviceGetTemperature: {effect: query, pointers: {temp: out}, values: {sensorType: NVML_TEMPERATURE_GPU}, varies: [temp]}
    nvmlDeviceGetTemperatureThreshold: {effect: query, pointers: {temp: out}}
    nvmlDeviceGetTemperatureV: {effect: query, pointers: {temperature: inout}, varies: [temperature.temperature]}
    nvmlDeviceGetThermalSettings: {effect: query, pointers: {pThermalSettings: out}, values: {sensorIndex: [0, 1]}, varies: [pThermalSettings]}
    nvmlDeviceGetTopologyCommonAncestor: {effect: query, pointers: {pathInfo: out}}
    nvmlDeviceGetTopologyNearestGpus: {effect: query, pointers: {count: inout, deviceArray: "out[count]"}}
    nvmlDeviceGetTotalEccErrors: {effect: query, pointers: {eccCounts: out}, varies: [eccCounts]}
    nvmlDeviceGetTotalEnergyConsumption: {effect: query, pointers: {energy: out}, varies: [energy]}
    nvmlDeviceGetUUID: {effect: query, pointers: {uuid: "out[length]"}, values: {length: *text}, private: true}
    nvmlDeviceGetUnrepairableMemoryFlag: {effect: query, pointers: {unrepairableMemoryStatus: out}}
    nvmlDeviceGetUtilizationRates: {effect: query, pointers: {utilization: out}, varies: [utilization]}
    nvmlDeviceGetVbiosVersion: {effect: query, pointers: {version: "out[length]"}, values: {length: *text}}
    nvmlDeviceGetVgpuCapabilities: {effect: query, pointers: {capResult: out}}
    nvmlDeviceGetVgpuHeterogeneousMode: {effect: query, pointers: {pHeterogeneousMode: inout}}
    nvmlDeviceGetVgpuInstancesUtilizationInfo: {effect: query, pointers: {vgpuUtilInfo: inout}, varies: [vgpuUtilInfo, result]}
    nvmlDeviceGetVgpuMetadata: {effect: query, pointers: {pgpuMetadata: out, bufferSize: inout}, values: {bufferSize: 128}}
    nvmlDeviceGetVgpuProcessUtilization:
      {effect: query, pointers: {vgpuProcessSamplesCount: inout, utilizationSamples: "out[vgpuProcessSamplesCount]"}, varies: [vgpuProcessSamplesCount, utilizationSamples, result]}
    nvmlDeviceGetVgpuProcessesUtilizationInfo: {effect: query, pointers: {vgpuProcUtilInfo: inout}, varies: [vgpuProcUtilInfo, result]}
    nvmlDeviceGetVgpuSchedulerCapabilities: {effect: query, pointers: {pCapabilities: out}}
    nvmlDeviceGetVgpuSchedulerLog: {effect: query, pointers: {pSchedulerLog: out, pSchedulerLogInfo: inout}, varies: [pSchedulerLog, pSchedulerLogInfo]}
    nvmlDeviceGetVgpuSchedulerState: {effect: query, pointers: {pSchedulerState: out, pSchedulerStateInfo: inout}}
    nvmlDeviceGetVgpuTypeCreatablePlacements: {effect: query, pointers: {pPlacementList: inout}, values: {vgpuTypeId: guess}, varies: [pPlacementList]}
    nvmlDeviceGetVgpuTypeSupportedPlacements: {effect: query, pointers: {pPlacementList: inout}, values: {vgpuTypeId: guess}}
    nvmlDeviceGetVgpuUtilization:
      {effect: query, pointers: {sampleValType: out, vgpuInstanceSamplesCount: inout, utilizationSamples: "out[vgpuInstanceSamplesCount]"},
       varies: [vgpuInstanceSamplesCount, utilizationSamples, result]}
    nvmlDeviceGetViolationStatus: {effect: query, pointers: {violTime: out}, varies: [violTime]}
    nvmlDeviceGetVirtualizationMode: {effect: query, pointers: {pVirtualMode: out}}
    nvmlDeviceIsMigDeviceHandle: {effect: query, pointers: {isMigDevice: out}}
    nvmlDeviceModifyDrainState: {effect: set, pointers: {pciInfo: in}, read_by: [nvmlDeviceQueryDrainState], pretend: true}
    nvmlDeviceOnSameBoard: {effect: query, pointers: {onSameBoard: out}}
    nvmlDevicePowerSmoothingActivatePresetProfile: {effect: set, pointers: {profile: in}, read_by: [nvmlDeviceGetFieldValues]}
    nvmlDevicePowerSmoothingSetState: {effect: set, pointers: {state: in}, read_by: [nvmlDeviceGetFieldValues]}
    nvmlDevicePowerSmoothingUpdatePresetProfileParam: {effect: set, pointers: {profile: in}, read_by: [nvmlDeviceGetFieldValues]}
    nvmlDeviceQueryDrainState: {effect: query, pointers: {pciInfo: in, currentState: out}}
    nvmlDeviceReadPRMCounters: {effect: query, pointers: {counterList: inout}, varies: [counterList]}
    nvmlDeviceReadWritePRM: {effect: act, pointers: {buffer: inout}, varies: [buffer]}
    nvmlDeviceRegisterEvents: {effect: set, values: {eventTypes: [8, 4]}, undone_by: [nvmlEventSetFree]}
    nvmlDeviceRemoveGpu: {effect: act, pointers: {pciInfo: in}, undone_by: [nvmlDeviceDiscoverGpus], pretend: true}
    nvmlDeviceResetApplicationsClocks: {effect: set, read_by: [nvmlDeviceGetApplicationsClock]}
    nvmlDeviceResetGpuLockedClocks: {effect: set}
    nvmlDeviceResetMemoryLockedClocks: {effect: set}
    nvmlDeviceResetNvLinkErrorCounters: {effect: set, lapses: true, values: {link: [0, 1]}, read_by: [nvmlDeviceGetNvLinkErrorCounter]}
    nvmlDeviceResetNvLinkUtilizationCounter: {effect: set, lapses: true, values: {link: [0, 1], counter: [1, 0]}, read_by: [nvmlDeviceGetNvLinkUtilizationCounter]}
    nvmlDeviceSetAPIRestriction: {effect: set, read_by: [nvmlDeviceGetAPIRestriction]}
    nvmlDeviceSetAccountingMode: {effect: set, read_by: [nvmlDeviceGetAccountingMode]}
    nvmlDeviceSetApplicationsClocks:
      {effect: set, values: {memClockMHz: *memory-clock, graphicsClockMHz: [1410, 1980]},
       undone_by: [nvmlDeviceResetApplicationsClocks], read_by: [nvmlDeviceGetApplicationsClock, nvmlDeviceGetClock]}
    nvmlDeviceSetAutoBoostedClocksEnabled: {effect: set, read_by: [nvmlDeviceGetAutoBoostedClocksEnabled]}
    nvmlDeviceSetClockOffsets: {effect: set, pointers: {info: in}, read_by: [nvmlDeviceGetClockOffsets]}
    nvmlDeviceSetComputeMode: {effect: set, values: {mode: [NVML_COMPUTEMODE_DEFAULT, NVML_COMPUTEMODE_EXCLUSIVE_PROCESS]}, read_by: [nvmlDeviceGetComputeMode]}
    nvmlDeviceSetConfComputeUnprotectedMemSize: {effect: set, values: {sizeKiB: [1024, 8388608]}, read_by: [nvmlDeviceGetConfComputeMemSizeInfo]}
    nvmlDeviceSetCpuAffinity: {effect: set, undone_by: [nvmlDeviceClearCpuAffinity]}
    nvmlDeviceSetDefaultAutoBoostedClocksEnabled: {effect: set, values: {flags: 0}, read_by: [nvmlDeviceGetAutoBoostedClocksEnabled]}
    nvmlDeviceSetDefaultFanSpeed: {effect: set, values: {fan: [0, 1]}, read_by: [nvmlDeviceGetFanControlPolicy, nvmlDeviceGetTargetFanSpeed]}
    nvmlDeviceSetDramEncryptionMode: {effect: set, pointers: {dramEncryption: in}, read_by: [nvmlDeviceGetDramEncryptionMode]}
    nvmlDeviceSetDriverModel: {effect: set, values: {flags: [0, 1]}, read_by: [nvmlDeviceGetDriverModel]}
    nvmlDeviceSetEccMode: {effect: set, read_by: [nvmlDeviceGetEccMode]}
    nvmlDeviceSetFanControlPolicy: {effect: set, values: {fan: [0, 1], policy: [1, 0]}, read_by: [nvmlDeviceGetFanControlPolicy]}
    nvmlDeviceSetFanSpeed: {effect: set, values: {fan: [0, 1], speed: [50, 80]}, undone_by: [nvmlDeviceSetDefaultFanSpeed], read_by: [nvmlDeviceGetTargetFanSpeed]}
    nvmlDeviceSetGpcClkVfOffset: {effect: set, read_by: [nvmlDeviceGetGpcClkVfOffset]}
    nvmlDeviceSetGpuLockedClocks: {effect: set, values: {minGpuClockMHz: [345, 705], maxGpuClockMHz: [1410, 1980]}, undone_by: [nvmlDeviceResetGpuLockedClocks]}
    nvmlDeviceSetGpuOperationMode: {effect: set, read_by: [nvmlDeviceGetGpuOperationMode]}
    nvmlDeviceSetHostname: {effect: set, pointers: {hostname: in}, read_by: [nvmlDeviceGetHostname]}
    nvmlDeviceSetMemClkVfOffset: {effect: set, read_by: [nvmlDeviceGetMemClkVfOffset]}
    nvmlDeviceSetMemoryLockedClocks: {effect: set, values: {minMemClockMHz: 1593, maxMemClockMHz: *memory-clock}, undone_by: [nvmlDeviceResetMemoryLockedClocks]}
    nvmlDeviceSetMigMode: {effect: set, pointers: {activationStatus: out}, values: {mode: [0, 1]}, read_by: [nvmlDeviceGetMigMode], pretend: true}
    nvmlDeviceSetNvLinkDeviceLowPowerThreshold: {effect: set, pointers: {info: in}, read_by: [nvmlDeviceGetFieldValues]}
    nvmlDeviceSetNvLinkUtilizationControl: {effect: set, pointers: {control: in}, values: {link: [0, 1], counter: [1, 0], reset: [0, 1]}, read_by: [nvmlDeviceGetNvLinkUtilizationControl]}
    nvmlDeviceSetNvlinkBwMode: {effect: set, pointers: {setBwMode: in}, read_by: [nvmlDeviceGetNvlinkBwMode]}
    nvmlDeviceSetPersistenceMode: {effect: set, read_by: [nvmlDeviceGetPersistenceMode]}
    nvmlDeviceSetPowerManagementLimit: {effect: set, pointers: {powerValue: in}, values: {limit: *milliwatts}, read_by: [nvmlDeviceGetPowerManagementLimit, nvmlDeviceGetEnforcedPowerLimit]}
    nvmlDeviceSetPowerMizerMode: {effect: set, pointers: {powerMizerMode: inout}, read_by: [nvmlDeviceGetPowerMizerMode]}
    nvmlDeviceSetRusdSettings: {effect: set, pointers: {settings: in}}
    nvmlDeviceSetTemperatureThreshold:
      {effect: set, pointers: {temp: inout}, values: {thresholdType: NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_CURR, temp: [70, 80]}, read_by: [nvmlDeviceGetTemperatureThreshold]}
    nvmlDeviceSetVgpuCapabilities: {effect: set, read_by: [nvmlDeviceGetVgpuCapabilities]}
    nvmlDeviceSetVgpuHeterogeneousMode: {effect: set, pointers: {pHeterogeneousMode: in}, read_by: [nvmlDeviceGetVgpuHeterogeneousMode]}
    nvmlDeviceSetVgpuSchedulerState: {effect: set, pointers: {pSchedulerState: in}, read_by: [nvmlDeviceGetVgpuSchedulerState]}
    nvmlDeviceSetVirtualizationMode: {effect: set, read_by: [nvmlDeviceGetVirtualizationMode]}
    nvmlDeviceValidateInforom: {effect: query}
    nvmlDeviceVgpuForceGspUnload: {effect: act, pretend: true}
    nvmlDeviceWorkloadPowerProfileClearRequestedProfiles: {effect: set, pointers: {requestedProfiles: in}, read_by: [nvmlDeviceWorkloadPowerProfileGetCurrentProfiles]}
    nvmlDeviceWorkloadPowerProfileGetCurrentProfiles: {effect: query, pointers: {currentProfiles: inout}, varies: [currentProfiles]}
    nvmlDeviceWorkloadPowerProfileGetProfilesInfo: {effect: query, pointers: {profilesInfo: inout}}
    nvmlDeviceWorkloadPowerProfileSetRequestedProfiles: {effect: set, pointers: {requestedProfiles: in}, read_by: [nvmlDeviceWorkloadPowerProfileGetCurrentProfiles]}
    nvmlDeviceWorkloadPowerProfileUpdateProfiles: {effect: set, pointers: {updateProfiles: in}, read_by: [nvmlDeviceWorkloadPowerProfileGetCurrentProfiles]}
    nvmlErrorString: {effect: query, unswept: returns no status code}
    nvmlEventSetCreate: {effect: create, pointers: {set: out}, creates: {set: nvmlEventSet_t}}
    nvmlEventSetFree: {effect: destroy, destroys: {set: nvmlEventSet_t}}
    nvmlEventSetWait: {effect: act, pointers: {data: out}, varies: [data, result], scripted: true}
    nvmlGetExcludedDeviceCount: {effect: query, pointers: {deviceCount: out}}
    nvmlGetExcludedDeviceInfoByIndex: {effect: query, pointers: {info: out}, values: {index: [0, 1]}, private: true}
    nvmlGetVgpuCompatibility: {effect: query, pointers: {vgpuMetadata: in, pgpuMetadata: in, compatibilityInfo: out}, values: {vgpuMetadata.opaqueData: guess, pgpuMetadata.opaqueData: guess}}
    nvmlGetVgpuDriverCapabilities: {effect: query, pointers: {capResult: out}}
    nvmlGetVgpuVersion: {effect: query, pointers: {supported: out, current: out}}
    nvmlGpmMetricsGet: {effect: query, pointers: {metricsGet: inout}, varies: [metricsGet.metrics]}
    nvmlGpmMigSampleGet: {effect: act, values: {gpuInstanceId: [0, 1]}}
    nvmlGpmQueryDeviceSupport: {effect: query, pointers: {gpmSupport: inout}}
    nvmlGpmQueryIfStreamingEnabled: {effect: query, pointers: {state: out}}
    nvmlGpmSampleAlloc: {effect: create, pointers: {gpmSample: out}, creates: {gpmSample: nvmlGpmSample_t}}
    nvmlGpmSampleFree: {effect: destroy, destroys: {gpmSample: nvmlGpmSample_t}}
    nvmlGpmSampleGet: {effect: act}
    nvmlGpmSetStreamingEnabled: {effect: set, values: {state: [0, 1]}, read_by: [nvmlGpmQueryIfStreamingEnabled]}
    nvmlGpuInstanceCreateComputeInstance: {effect: create, pointers: {computeInstance: out}, values: {profileId: [0, 1]}, creates: {computeInstance: nvmlComputeInstance_t}}
    nvmlGpuInstanceCreateComputeInstanceWithPlacement: {effect: create, pointers: {placement: in, computeInstance: out}, values: {profileId: [0, 1]}, creates: {computeInstance: nvmlComputeInstance_t}}
    nvmlGpuInstanceDestroy: {effect: destroy, destroys: {gpuInstance: nvmlGpuInstance_t}}
    nvmlGpuInstanceGetActiveVgpus: {effect: query, pointers: {pVgpuInstanceInfo: inout}, varies: [pVgpuInstanceInfo]}
    nvmlGpuInstanceGetComputeInstanceById: {effect: query, pointers: {computeInstance: out}, values: {id: [0, 1]}}
    nvmlGpuInstanceGetComputeInstancePossiblePlacements: {effect: query, pointers: {placements: "out[count]", count: out}, values: {profileId: [0, 1]}}
    nvmlGpuInstanceGetComputeInstanceProfileInfo: {effect: query, pointers: {info: out}, values: {profile: [0, 1], engProfile: 0}}
    nvmlGpuInstanceGetComputeInstanceProfileInfoV: {effect: query, pointers: {info: inout}, values: {profile: [0, 1], engProfile: 0}}
    nvmlGpuInstanceGetComputeInstanceRemainingCapacity: {effect: query, pointers: {count: out}, values: {profileId: [0, 1]}, varies: [count]}
    nvmlGpuInstanceGetComputeInstances: {effect: query, pointers: {computeInstances: "out[count]", count: out}, values: {profileId: [0, 1]}, varies: [count]}
    nvmlGpuInstanceGetCreatableVgpus: {effect: query, pointers: {pVgpus: inout}, varies: [pVgpus]}
    nvmlGpuInstanceGetInfo: {effect: query, pointers: {info: out}}
    nvmlGpuInstanceGetVgpuHeterogeneousMode: {effect: query, pointers: {pHeterogeneousMode: inout}}
    nvmlGpuInstanceGetVgpuSchedulerLog: {effect: query, pointers: {pSchedulerLogInfo: inout}, varies: [pSchedulerLogInfo]}
    nvmlGpuInstanceGetVgpuSchedulerState: {effect: query, pointers: {pSchedulerStateInfo: inout}}
    nvmlGpuInstanceGetVgpuTypeCreatablePlacements: {effect: query, pointers: {pCreatablePlacementInfo: inout}, varies: [pCreatablePlacementInfo]}
    nvmlGpuInstanceSetVgpuHeterogeneousMode: {effect: set, pointers: {pHeterogeneousMode: in}, read_by: [nvmlGpuInstanceGetVgpuHeterogeneousMode]}
    nvmlGpuInstanceSetVgpuSchedulerState: {effect: set, pointers: {pScheduler: in, pSchedulerState: in}, read_by: [nvmlGpuInstanceGetVgpuSchedulerState]}
    nvmlInit: {effect: act, undone_by: [nvmlShutdown]}
    nvmlInitWithFlags: {effect: act, values: {flags: [0, 1]}, undone_by: [nvmlShutdown]}
    nvmlInternalGetExportTable: {effect: query, pointers: {table: lent, id: in}, values: {id: guess}}
    nvmlSetVgpuVersion: {effect: set, pointers: {vgpuVersion: in}, read_by: [nvmlGetVgpuVersion]}
    nvmlShutdown: {effect: act, pretend: true}
    nvmlSystemEventSetCreate: {effect: create, pointers: {request: inout}, creates: {request.set: nvmlSystemEventSet_t}}
    nvmlSystemEventSetFree: {effect: destroy, pointers: {request: in}, destroys: {request.set: nvmlSystemEventSet_t}}
    nvmlSystemEventSetWait: {effect: act, pointers: {request: inout}, varies: [request.data, request.numEvent, result]}
    nvmlSystemGetConfComputeCapabilities: {effect: query, pointers: {capabilities: out}}
    nvmlSystemGetConfComputeGpusReadyState: {effect: query, pointers: {isAcceptingWork: out}}
    nvmlSystemGetConfComputeKeyRotationThresholdInfo: {effect: query, pointers: {pKeyRotationThrInfo: inout}}
    nvmlSystemGetConfComputeSettings: {effect: query, pointers: {settings: inout}}
    nvmlSystemGetConfComputeState: {effect: query, pointers: {state: out}}
    nvmlSystemGetCudaDriverVersion: {effect: query, gives_version: true, pointers: {cudaDriverVersion: out}}
    nvmlSystemGetDriverBranch: {effect: query, pointers: {branchInfo: inout}, values: {length: 80}}
    nvmlSystemGetDriverVersion: {effect: query, gives_version: true, pointers: {version: "out[length]"}, values: {length: *text}}
    nvmlSystemGetHicVersion: {effect: query, pointers: {hwbcCount: inout, hwbcEntries: "out[hwbcCount]"}}
    nvmlSystemGetNVMLVersion: {effect: query, gives_version: true, pointers: {version: "out[length]"}, values: {length: *text}}
    nvmlSystemGetNvlinkBwMode: {effect: query, pointers: {nvlinkBwMode: out}}
    nvmlSystemGetProcessName: {effect: query, pointers: {name: "out[length]"}, values: {length: *text}, varies: [name, result], scripted: true}
    nvmlSystemGetTopologyGpuSet: {effect: query, pointers: {count: inout, deviceArray: "out[count]"}, values: {cpuNumber: [0, 1]}}
    nvmlSystemRegisterEvents: {effect: set, pointers: {request: in}, undone_by: [nvmlSystemEventSetFree]}
    nvmlSystemSetConfComputeGpusReadyState: {effect: set, values: {isAcceptingWork: [0, 1]}, read_by: [nvmlSystemGetConfComputeGpusReadyState]}
    nvmlSystemSetConfComputeKeyRotationThresholdInfo: {effect: set, pointers: {pKeyRotationThrInfo: in}, read_by: [nvmlSystemGetConfComputeKeyRotationThresholdInfo]}
    nvmlSystemSetNvlinkBwMode: {effect: set, values: {nvlinkBwMode: [0, 3]}, read_by: [nvmlSystemGetNvlinkBwMode]}
    nvmlUnitGetCount: {effect: query, pointers: {unitCount: out}}
    nvmlUnitGetDevices: {effect: query, pointers: {deviceCount: inout, devices: "out[deviceCount]"}}
    nvmlUnitGetFanSpeedInfo: {effect: query, pointers: {fanSpeeds: out}, varies: [fanSpeeds]}
    nvmlUnitGetHandleByIndex: {effect: query, pointers: {unit: out}, values: {index: [0, absent]}}
    nvmlUnitGetLedState: {effect: query, pointers: {state: out}}
    nvmlUnitGetPsuInfo: {effect: query, pointers: {psu: out}, varies: [psu]}
    nvmlUnitGetTemperature: {effect: query, pointers: {temp: out}, values: {type: [0, 1]}, varies: [temp]}
    nvmlUnitGetUnitInfo: {effect: query, pointers: {info: out}, private: true}
    nvmlUnitSetLedState: {effect: set, read_by: [nvmlUnitGetLedState]}
    nvmlVgpuInstanceClearAccountingPids: {effect: set, lapses: true, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetAccountingMode: {effect: query, pointers: {mode: out}, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetAccountingPids: {effect: query, pointers: {count: inout, pids: "out[count]"}, values: {vgpuInstance: guess}, varies: [count, pids, result]}
    nvmlVgpuInstanceGetAccountingStats: {effect: query, pointers: {stats: out}, values: {vgpuInstance: guess}, varies: [stats, result]}
    nvmlVgpuInstanceGetEccMode: {effect: query, pointers: {eccMode: out}, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetEncoderCapacity: {effect: query, pointers: {encoderCapacity: out}, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetEncoderSessions: {effect: query, pointers: {sessionCount: inout, sessionInfo: "out[sessionCount]"}, values: {vgpuInstance: guess}, varies: [sessionCount, sessionInfo, result]}
    nvmlVgpuInstanceGetEncoderStats: {effect: query, pointers: {sessionCount: out, averageFps: out, averageLatency: out}, values: {vgpuInstance: guess}, varies: [sessionCount, averageFps, averageLatency]}
    nvmlVgpuInstanceGetFBCSessions: {effect: query, pointers: {sessionCount: inout, sessionInfo: "out[sessionCount]"}, values: {vgpuInstance: guess}, varies: [sessionCount, sessionInfo, result]}
    nvmlVgpuInstanceGetFBCStats: {effect: query, pointers: {fbcStats: out}, values: {vgpuInstance: guess}, varies: [fbcStats]}
    nvmlVgpuInstanceGetFbUsage: {effect: query, pointers: {fbUsage: out}, values: {vgpuInstance: guess}, varies: [fbUsage]}
    nvmlVgpuInstanceGetFrameRateLimit: {effect: query, pointers: {frameRateLimit: out}, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetGpuInstanceId: {effect: query, pointers: {gpuInstanceId: out}, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetGpuPciId: {effect: query, pointers: {vgpuPciId: "out[length]", length: inout}, values: {vgpuInstance: guess, length: *text}, private: true}
    nvmlVgpuInstanceGetLicenseInfo: {effect: query, pointers: {licenseInfo: out}, values: {vgpuInstance: guess}, varies: [licenseInfo]}
    nvmlVgpuInstanceGetLicenseStatus: {effect: query, pointers: {licensed: out}, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetMdevUUID: {effect: query, pointers: {mdevUuid: "out[size]"}, values: {vgpuInstance: guess, size: *text}, private: true}
    nvmlVgpuInstanceGetMetadata: {effect: query, pointers: {vgpuMetadata: out, bufferSize: inout}, values: {vgpuInstance: guess, bufferSize: 212}}
    nvmlVgpuInstanceGetPlacementId: {effect: query, pointers: {pPlacement: inout}, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetRuntimeStateSize: {effect: query, pointers: {pState: inout}, values: {vgpuInstance: guess}, varies: [pState]}
    nvmlVgpuInstanceGetType: {effect: query, pointers: {vgpuTypeId: out}, values: {vgpuInstance: guess}}
    nvmlVgpuInstanceGetUUID: {effect: query, pointers: {uuid: "out[size]"}, values: {vgpuInstance: guess, size: *text}, private: true}
    nvmlVgpuInstanceGetVmDriverVersion: {effect: query, gives_version: true, pointers: {version: "out[length]"}, values: {vgpuInstance: guess, length: *text}}
    nvmlVgpuInstanceGetVmID: {effect: query, pointers: {vmId: "out[size]", vmIdType: out}, values: {vgpuInstance: guess, size: *text}, private: true}
    nvmlVgpuInstanceSetEncoderCapacity: {effect: set, values: {vgpuInstance: guess}, read_by: [nvmlVgpuInstanceGetEncoderCapacity]}
    nvmlVgpuTypeGetBAR1Info: {effect: query, pointers: {bar1Info: inout}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetCapabilities: {effect: query, pointers: {capResult: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetClass: {effect: query, pointers: {vgpuTypeClass: "out[size]", size: inout}, values: {vgpuTypeId: guess, size: *text}}
    nvmlVgpuTypeGetDeviceID: {effect: query, pointers: {deviceID: out, subsystemID: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetFbReservation: {effect: query, pointers: {fbReservation: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetFrameRateLimit: {effect: query, pointers: {frameRateLimit: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetFramebufferSize: {effect: query, pointers: {fbSize: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetGpuInstanceProfileId: {effect: query, pointers: {gpuInstanceProfileId: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetGspHeapSize: {effect: query, pointers: {gspHeapSize: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetLicense: {effect: query, pointers: {vgpuTypeLicenseString: "out[size]"}, values: {vgpuTypeId: guess, size: 128}}
    nvmlVgpuTypeGetMaxInstances: {effect: query, pointers: {vgpuInstanceCount: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetMaxInstancesPerGpuInstance: {effect: query, pointers: {pMaxInstance: inout}}
    nvmlVgpuTypeGetMaxInstancesPerVm: {effect: query, pointers: {vgpuInstanceCountPerVm: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetName: {effect: query, pointers: {vgpuTypeName: "out[size]", size: inout}, values: {vgpuTypeId: guess, size: *text}}
    nvmlVgpuTypeGetNumDisplayHeads: {effect: query, pointers: {numDisplayHeads: out}, values: {vgpuTypeId: guess}}
    nvmlVgpuTypeGetResolution: {effect: query, pointers: {xdim: out, ydim: out}, values: {vgpuTypeId: guess, displayIndex: [0, 1]}}

structs:
  nvmlActiveVgpuInstanceInfo_v1_t: {pointers: {vgpuInstances: "out[vgpuCount]"}, values: {version: "version 1"}}
  nvmlClockOffset_v1_t: {values: {version: "version 1", type: [NVML_CLOCK_GRAPHICS, NVML_CLOCK_MEM]}}
  nvmlComputeInstancePlacement_t: {values: {start: 0, size: [1, 2]}}
  nvmlComputeInstanceProfileInfo_v2_t: {values: {version: "version 2"}}
  nvmlConfComputeGetKeyRotationThresholdInfo_v1_t: {values: {version: "version 1"}}
  nvmlConfComputeSetKeyRotationThresholdInfo_v1_t: {values: {version: "version 1", maxAttackerAdvantage: [50, 60]}}
  nvmlCoolerInfo_v1_t: {values: {version: "version 1", index: [0, 1]}}
  nvmlDeviceAddressingMode_v1_t: {values: {version: "version 1"}}
  nvmlDeviceCapabilities_v1_t: {values: {version: "version 1"}}
  nvmlDeviceCurrentClockFreqs_v1_t: {values: {version: "version 1"}}
  nvmlDevicePerfModes_v1_t: {values: {version: "version 1"}}
  nvmlDevicePowerMizerModes_v1_t: {values: {mode: [0, 1]}}
  nvmlDramEncryptionInfo_v1_t: {values: {version: "version 1"}}
  nvmlEccSramErrorStatus_v1_t: {values: {version: "version 1"}}
  nvmlEccSramUniqueUncorrectedErrorCounts_v1_t: {pointers: {entries: "out[entryCount]"}, values: {version: "version 1"}}
  nvmlFanSpeedInfo_v1_t: {values: {version: "version 1", fan: [0, 1]}}
  nvmlFieldValue_t: {values: {fieldId: [1, 2], scopeId: 0}}
  nvmlGpmMetric_t:
    pointers: {metricInfo.shortName: opaque, metricInfo.longName: opaque, metricInfo.unit: opaque}
    values: {metricId: [1, 2], metricInfo.shortName: 0, metricInfo.longName: 0, metricInfo.unit: 0}
  # These two have a plain version number, with no size in it.
  nvmlGpmMetricsGet_t: {values: {version: 1, numMetrics: [1, 2]}}
  nvmlGpmSupport_t: {values: {version: 1}}
  nvmlGpuFabricInfo_v3_t: {values: {version: "version 3"}}
  nvmlGpuInstancePlacement_t: {values: {start: [1, 2], size: [1, 2]}}
  nvmlGpuInstanceProfileInfo_v2_t: {values: {version: "version 2"}}
  nvmlHostname_v1_t: {values: {value: [alpha, beta]}}
  nvmlMarginTemperature_v1_t: {values: {version: "version 1"}}
  nvmlMask255_t: {values: {mask: 0}}
  nvmlMemory_v2_t: {values: {version: "version 2"}}
  nvmlNvLinkInfo_v2_t: {values: {version: "version 2"}}
  nvmlNvlinkGetBwMode_v1_t: {values: {version: "version 1"}}
  nvmlNvlinkSetBwMode_v1_t: {values: {version: "version 1", bSetBest: [1, 0], bwMode: 0}}
  nvmlNvlinkSupportedBwModes_v1_t: {values: {version: "version 1"}}
  nvmlPRMCounterList_v1_t: {pointers: {counters: "inout[numCounters]"}}
  nvmlPRMCounter_v1_t: {values: {counterId: [1, 2], inData.localPort: [1, 2]}}
  nvmlPRMTLV_v1_t: {values: {dataSize: guess}}
  nvmlPciInfoExt_v1_t: {values: {version: "version 1"}}
  nvmlPciInfo_t: {values: {busIdLegacy: "0000:01:00.0", domain: 0, bus: 1, device: 0, busId: "00000000:01:00.0"}}
  nvmlPdi_v1_t: {values: {version: "version 1"}}
  nvmlPlatformInfo_v2_t: {values: {version: "version 2"}}
  nvmlPowerSmoothingProfile_v1_t: {values: {version: "version 1", profileId: [0, 1], paramId: [1, 2]}}
  nvmlPowerSmoothingState_v1_t: {values: {version: "version 1"}}
  nvmlPowerValue_v2_t: {values: {version: "version 2", powerScope: [0, 1], powerValueMw: *milliwatts}}
  nvmlProcessDetailList_v1_t: {pointers: {procArray: "out[numProcArrayEntries]"}, values: {version: "version 1", mode: [0, 1]}}
  nvmlProcessesUtilizationInfo_v1_t: {pointers: {procUtilArray: "out[processSamplesCount]"}, values: {version: "version 1"}}
  nvmlRepairStatus_v1_t: {values: {version: "version 1"}}
  nvmlRusdSettings_v1_t: {values: {version: "version 1", pollMask: [1, 2]}}
  nvmlSystemConfComputeSettings_v1_t: {values: {version: "version 1"}}
  nvmlSystemDriverBranchInfo_v1_t: {values: {version: "version 1"}}
  nvmlSystemEventSetCreateRequest_v1_t: {values: {version: "version 1", set: 0}}
  nvmlSystemEventSetFreeRequest_v1_t: {values: {version: "version 1"}}
  nvmlSystemEventSetWaitRequest_v1_t: {pointers: {data: "out[dataSize]"}, values: {version: "version 1"}}
  nvmlSystemRegisterEventRequest_v1_t: {values: {version: "version 1", eventTypes: [1, 2]}}
  nvmlTemperature_v1_t: {values: {version: "version 1", sensorType: NVML_TEMPERATURE_GPU}}
  nvmlUUID_v1_t: {values: {version: "version 1", type: [1, 2], value: guess}}
  nvmlVgpuCreatablePlacementInfo_v1_t: {pointers: {placementIds: "out[count]"}, values: {version: "version 1", vgpuTypeId: guess}}
  nvmlVgpuHeterogeneousMode_v1_t: {values: {version: "version 1", mode: [0, 1]}}
  nvmlVgpuInstancesUtilizationInfo_v1_t: {pointers: {vgpuUtilArray: "out[vgpuInstanceCount]"}, values: {version: "version 1"}}
  nvmlVgpuPlacementId_v1_t: {values: {version: "version 1"}}
  nvmlVgpuPlacementList_v2_t: {pointers: {placementIds: "out[count]"}, values: {version: "version 2", mode: [0, 1]}}
  nvmlVgpuProcessesUtilizationInfo_v1_t: {pointers: {vgpuProcUtilArray: "out[vgpuProcessCount]"}, values: {version: "version 1"}}
  nvmlVgpuRuntimeState_v1_t: {values: {version: "version 1"}}
  nvmlVgpuSchedulerLogInfo_v1_t: {values: {version: "version 1", engineId: [1, 2]}}
  nvmlVgpuSchedulerLogInfo_v2_t: {values: {engineId: [1, 2]}}
  nvmlVgpuSchedulerSetState_t: {values: {schedulerPolicy: [1, 2], enableARRMode: [1, 0]}}
  nvmlVgpuSchedulerStateInfo_v1_t: {values: {version: "version 1", engineId: [1, 2]}}
  nvmlVgpuSchedulerStateInfo_v2_t: {values: {engineId: [1, 2]}}
  nvmlVgpuSchedulerState_v1_t: {values: {version: "version 1", engineId: [1, 2], schedulerPolicy: [1, 2], enableARRMode: [1, 0]}}
  nvmlVgpuSchedulerState_v2_t: {values: {engineId: [1, 2], schedulerPolicy: [1, 2], avgFactor: 0, frequency: 0}}
  nvmlVgpuTypeBar1Info_v1_t: {values: {version: "version 1"}}
  nvmlVgpuTypeIdInfo_v1_t: {pointers: {vgpuTypeIds: "out[vgpuCount]"}, values: {version: "version 1"}}
  nvmlVgpuTypeMaxInstance_v1_t: {values: {version: "version 1", vgpuTypeId: guess}}
  nvmlVgpuVersion_t: {values: {minVersion: guess, maxVersion: guess}}
  nvmlWorkloadPowerProfileCurrentProfiles_v1_t: {values: {version: "version 1"}}
  nvmlWorkloadPowerProfileInfo_v1_t: {values: {version: "version 1"}}
  nvmlWorkloadPowerProfileProfilesInfo_v1_t: {values: {version: "version 1"}}
  nvmlWorkloadPowerProfileRequestedProfiles_v1_t: {values: {version: "version 1"}}

kinds:
  nvmlDevice_t: {make: [nvmlDeviceGetHandleByIndex_v2], values: {index: 0}}
  mig-device: {make: [nvmlDeviceGetMigDeviceHandleByIndex], values: {index: 0}}
  nvmlUnit_t: {make: [nvmlUnitGetHandleByIndex], values: {index: 0}}
  nvmlGpuInstance_t: {make: [nvmlDeviceCreateGpuInstance], values: {profileId: 14}, unmake: nvmlGpuInstanceDestroy}
  nvmlComputeInstance_t: {make: [nvmlGpuInstanceCreateComputeInstance], values: {profileId: 0}, unmake: nvmlComputeInstanceDestroy}
  nvmlEventSet_t: {make: [nvmlEventSetCreate], unmake: nvmlEventSetFree}
  nvmlSystemEventSet_t: {make: [nvmlSystemEventSetCreate], gives: request.set, unmake: nvmlSystemEventSetFree}
  nvmlGpmSample_t: {make: [nvmlGpmSampleAlloc], unmake: nvmlGpmSampleFree, copies: 2}
