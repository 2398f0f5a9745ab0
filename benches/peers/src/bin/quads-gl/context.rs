//! An OpenGL context without a window.

use std::ffi::{CStr, c_char, c_void};
use std::{mem, ptr};

use anyhow::{Context, Result};
use khronos_egl as egl;

type Egl = egl::DynamicInstance<egl::EGL1_5>;

const PLATFORM_DEVICE: egl::Enum = 0x313f;
const PLATFORM_SURFACELESS: egl::Enum = 0x31dd;

/// Makes a context current on this thread for the rest of the process, on hardware if there is any.
pub fn open() -> Result<glow::Context> {
    // SAFETY: this loads the system's EGL, which is never unloaded.
    let egl = unsafe { Egl::load_required() }.context("cannot load EGL: on Debian, install libegl1")?;
    let egl = &*Box::leak(Box::new(egl));
    if !hardware_devices(egl).into_iter().any(|device| make_current(egl, PLATFORM_DEVICE, device).is_ok()) {
        make_current(egl, PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY)
            .context("no OpenGL 3.3 adapter: on Debian, install libegl-mesa0 and libgl1-mesa-dri")?;
    }
    let address = |name: &str| egl.get_proc_address(name).map_or(ptr::null(), |function| function as _);
    // SAFETY: a context is current, and the addresses are its driver's.
    Ok(unsafe { glow::Context::from_loader_function(address) })
}

fn make_current(egl: &Egl, platform: egl::Enum, native: *mut c_void) -> Result<()> {
    // SAFETY: `native` is a device that EGL listed, or the null that the surfaceless platform takes.
    let display = unsafe { egl.get_platform_display(platform, native, &[egl::ATTRIB_NONE]) }?;
    egl.initialize(display)?;
    egl.bind_api(egl::OPENGL_API)?;
    let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
    let config = egl.choose_first_config(display, &wanted)?.context("EGL has no config for OpenGL")?;
    let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
    let context = egl.create_context(display, config, None, &version)?;
    Ok(egl.make_current(display, None, None, Some(context))?)
}

/// The surfaceless platform is Mesa's, so alone it could pick llvmpipe beside another vendor's card.
fn hardware_devices(egl: &Egl) -> Vec<*mut c_void> {
    type QueryDevices = unsafe extern "system" fn(egl::Int, *mut *mut c_void, *mut egl::Int) -> egl::Boolean;
    type QueryString = unsafe extern "system" fn(*mut c_void, egl::Int) -> *const c_char;
    let (Some(query_devices), Some(query_string)) =
        (egl.get_proc_address("eglQueryDevicesEXT"), egl.get_proc_address("eglQueryDeviceStringEXT"))
    else {
        return Vec::new();
    };
    let (mut devices, mut count) = (vec![ptr::null_mut(); 16], 0);
    // SAFETY: the signatures are those of EGL_EXT_device_base, `devices` has the length passed, and
    // a string that is not null is terminated and lives as long as its device.
    unsafe {
        let query_devices = mem::transmute::<extern "system" fn(), QueryDevices>(query_devices);
        let query_string = mem::transmute::<extern "system" fn(), QueryString>(query_string);
        query_devices(devices.len() as egl::Int, devices.as_mut_ptr(), &mut count);
        devices.truncate(count as usize);
        devices.retain(|&device| {
            let extensions = query_string(device, egl::EXTENSIONS);
            !extensions.is_null()
                && !CStr::from_ptr(extensions).to_string_lossy().contains("EGL_MESA_device_software")
        });
    }
    devices
}
